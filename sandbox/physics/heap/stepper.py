"""The heap's stepper, as the solver holds it."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.physics.collision import shapes as rules
from sandbox.physics.collision.detection import new_detector
from sandbox.physics.compiler import address_of
from sandbox.physics.heap.colouring import COLOURS
from sandbox.physics.heap.links import hold_links
from sandbox.physics.heap.step import run_heap
from sandbox.physics.heap.store import INDEX_WIDTH, INVERSE_WIDTH, POINT_WIDTH, POINTS, TERMS, Heap, StopRows
from sandbox.physics.heap.sweeps import Kind, compile_sweeps
from sandbox.physics.internals.lanes import LANES
from sandbox.physics.model import Model
from sandbox.physics.state import State

LIVELY, LIVELY_ROUNDS = 0.9, 8  # a restitution at which a blow must be passed on, and not be soaked up


class HeapStepper:
    def __init__(self, model: Model, state: State, room: int) -> None:
        bodies, shapes, count = model.bodies, model.shapes, len(model.bodies)
        kind, stops = _kind(model), len(model.stops) - model.switches
        moving = shapes.thickness[bodies.inverse_mass[shapes.body, 0] > 0]
        restitution = np.append(shapes.surfaces.restitution, shapes.rules[:, rules.RESTITUTION])
        linked = np.zeros(len(bodies.inverse_mass), bool)
        linked[model.sparsity.entry_slot] = linked[model.stops.entry_slot] = True
        own = replace(bodies, inverse_mass=bodies.inverse_mass.copy(), inertia=bodies.inertia.copy())
        self.routine = address_of(run_heap)
        self.store = Heap(
            model=replace(model, bodies=own),
            detector=new_detector(model, state, room - stops),
            points=np.zeros((room + 1, POINT_WIDTH)),
            last=np.zeros((room + 1, POINT_WIDTH)),
            stops=StopRows.zeros(stops),
            tally=np.zeros(2),
            clock=np.full(3, np.nan),
            ballast=np.ones(count),
            squeeze=np.zeros((count, 2)),
            linked=linked,
            flying=np.zeros(count),
            inverse=np.zeros((count, INVERSE_WIDTH)),
            drift=np.zeros_like(state.motion),
            probe=np.zeros_like(state.motion),
            colours=np.zeros(count),
            colour=np.zeros(room + 1),
            places=np.zeros(COLOURS + 1),
            table=_aligned(room * LANES * len(kind.columns)),  # at worst a block each; what is never used costs nothing
            indices=np.zeros(room * LANES * INDEX_WIDTH, np.uint32),
            sweeps=np.array(compile_sweeps(kind)),
            links=address_of(hold_links) if stops or len(model.rows) else 0,
            terms=np.zeros(TERMS),
            thickness=float(np.median(moving)) if len(moving) else model.size,
            rounds=LIVELY_ROUNDS if (restitution >= LIVELY).any() else 1,
        )

    def _arrays(self) -> list[Any]:
        heap = self.store
        points = heap.points[1 : 1 + heap.tally[POINTS]]
        return [heap.tally, heap.clock, heap.ballast, heap.stops.force, heap.stops.mean_force, points]

    def save(self) -> list[Any]:
        return [values.copy() for values in self._arrays()]

    def load(self, arrays: list[Any]) -> None:
        self.store.tally[:] = arrays[0]
        for own, saved in zip(self._arrays(), arrays, strict=True):
            own[:] = saved


def _aligned(count: int) -> Any:
    values = np.zeros(count + LANES)
    return values[-values.ctypes.data // 8 % LANES :]


def _kind(model: Model) -> Kind:
    surfaces, table, turns = model.shapes.surfaces, model.shapes.rules, bool(len(model.bodies.inertia))
    rolls = (surfaces.rolling_friction > 0).any() or (table[:, rules.ROLLING_FRICTION] > 0).any()
    # Whatever friction can reach has a rotor, so where nothing turns nothing rubs.
    belted = surfaces.belt.any() or surfaces.belt_speed.any()
    return Kind(model.planar, turns, turns, turns and bool(rolls or (table[:, rules.STICK] == 1).any()), bool(belted))
