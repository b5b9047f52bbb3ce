"""The heap's stepper, as the solver holds it."""

from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.physics import shapes as rules
from sandbox.physics.collision.detection import new_detector
from sandbox.physics.compiler import address_of
from sandbox.physics.heap.ballast import SHARE, SQUEEZE_WIDTH
from sandbox.physics.heap.block import Kind
from sandbox.physics.heap.boxes import find_boxes
from sandbox.physics.heap.colouring import COLOURS
from sandbox.physics.heap.links import hold_links
from sandbox.physics.heap.step import run_heap
from sandbox.physics.heap.store import (
    FIRMNESS,
    INDEX_WIDTH,
    INVERSE_WIDTH,
    POINT_WIDTH,
    START,
    STOP,
    TERMS,
    Heap,
    StopRows,
)
from sandbox.physics.heap.sweeps import compile_sweeps
from sandbox.physics.internals.lanes import LANES
from sandbox.physics.model import Model
from sandbox.physics.state import State

LIVELY, LIVELY_ROUNDS = 0.9, 8  # a restitution at which a blow must be passed on, and not be soaked up
FEW_SHAPES = 40  # that move. Among more, a heap stays one.
LOOKAHEAD = 2.0  # steps that the list of neighbours allows for, beyond the one in hand


class HeapStepper:
    def __init__(self, model: Model, state: State, room: int) -> None:
        bodies, shapes, count = model.bodies, model.shapes, len(model.bodies)
        kind, stops = _kind(model), len(model.stops) - model.switches
        is_moving, extent = ((bodies.inverse_mass[:count, 0] > 0) & ~bodies.is_driven)[shapes.body], np.zeros(count)
        moving, masses = shapes.thickness[is_moving], bodies.mass[shapes.body[is_moving]]
        np.maximum.at(extent, shapes.body, np.maximum(shapes.bound, shapes.lever))
        restitution = np.append(shapes.surfaces.restitution, shapes.rules[:, rules.RESTITUTION])
        linked = np.zeros(len(bodies.inverse_mass), bool)
        linked[model.sparsity.entry_slot] = linked[model.stops.entry_slot] = True
        own = replace(bodies, inverse_mass=bodies.inverse_mass.copy(), inertia=bodies.inertia.copy())
        self.routine = address_of(run_heap)
        self.store = Heap(
            model=replace(model, bodies=own),
            detector=new_detector(model, state, room, LOOKAHEAD),
            boxes=find_boxes(shapes, 2 if model.planar else 3),
            size=np.where(is_moving, shapes.thickness, np.inf),
            **{name: np.zeros(len(shapes)) for name in ("sweep", "leeway", "is_placed")},
            points=np.empty((2 * (room - stops + 1), POINT_WIDTH)),
            stops=StopRows.zeros(stops),
            tally=np.array([1, 1, 0, 0]),
            clock=np.array([np.nan] * FIRMNESS + [1.0]),
            ballast=np.ones(count),
            squeeze=np.zeros((count, SQUEEZE_WIDTH)),
            extent=np.where(extent > 0, extent, model.size),
            is_linked=linked,
            **{name: np.zeros(count) for name in ("stillness", "island", "is_awake", "is_flying", "colours")},
            inverse=np.zeros((count, INVERSE_WIDTH)),
            **{name: np.zeros_like(state.motion) for name in ("steady", "drift", "turned", "probe")},
            colour=np.empty(2 * (room + 1), int),
            places=np.zeros(COLOURS + 1),
            table=_aligned(room * LANES * len(kind.columns)),  # at worst a block each; what is never used costs nothing
            indices=np.empty(room * LANES * INDEX_WIDTH, np.uint32),
            sweeps=np.array(compile_sweeps(kind)),
            links=address_of(hold_links) if stops or len(model.rows) else 0,
            terms=np.zeros(TERMS),
            thickness=float(np.median(moving)) if len(moving) else model.size,
            rounds=LIVELY_ROUNDS if (restitution >= LIVELY).any() else 1,
            is_driven=kind.driven,
            is_large=len(moving) > FEW_SHAPES,
            is_uneven=bool(SHARE * masses.max(initial=0) > masses.min(initial=np.inf)),
        )
        self.store.points[0] = 0

    def _arrays(self) -> list[Any]:
        heap = self.store
        points = heap.points[heap.tally[START] : heap.tally[STOP]]
        return [
            heap.tally,
            heap.clock,
            heap.ballast,
            heap.stillness,
            heap.steady,
            heap.is_awake,
            heap.stops.force,
            heap.stops.mean_force,
            points,
        ]

    def save(self) -> list[Any]:
        return [values.copy() for values in self._arrays()]

    def load(self, arrays: list[Any]) -> None:
        self.store.tally[:] = arrays[0]
        self.store.tally[[START, STOP]] = 1, 1 + len(arrays[-1])
        for own, saved in zip(self._arrays()[1:], arrays[1:], strict=True):
            own[:] = saved


def _aligned(count: int) -> Any:
    values = np.empty(count + LANES)
    return values[-values.ctypes.data // 8 % LANES :]


def _kind(model: Model) -> Kind:
    surfaces, table, turns = model.shapes.surfaces, model.shapes.rules, bool(len(model.bodies.inertia))
    rolls = (surfaces.rolling_friction > 0).any() or (table[:, rules.ROLLING_FRICTION] > 0).any()
    # Whatever friction can reach has a rotor, so where nothing turns nothing rubs.
    driven = surfaces.belt.any() or surfaces.belt_speed.any() or model.bodies.is_driven[model.shapes.body].any()
    return Kind(model.planar, turns, turns, turns and bool(rolls or (table[:, rules.STICK] == 1).any()), bool(driven))
