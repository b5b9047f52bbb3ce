"""A mechanics sandbox. Start with `sandbox.load("rod-pendulum")`."""

from typing import TYPE_CHECKING, Any

from sandbox.errors import RunError, SceneError

if TYPE_CHECKING:
    from sandbox.api import Result, Scene, Simulation, load

__all__ = ["Result", "RunError", "Scene", "SceneError", "Simulation", "load"]


def __getattr__(name: str) -> Any:
    # Importing Numba takes a second, which `sandbox --help` must not pay.
    if name not in __all__:
        raise AttributeError(f"module 'sandbox' has no attribute '{name}'")
    from sandbox import api

    return getattr(api, name)
