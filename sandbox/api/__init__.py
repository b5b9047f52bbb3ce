"""The Python interface."""

from sandbox.api.result import Result
from sandbox.api.scene import Scene, load
from sandbox.api.simulation import Simulation

__all__ = ["Result", "Scene", "Simulation", "load"]
