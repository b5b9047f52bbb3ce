"""Carries a running state across an edit that adds, removes or moves things. They are matched by name."""

from collections import Counter

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.preparation import energies, obey_joints
from sandbox.physics.state import HELD, INPUT, STRIDE, State, copy_state, view_state
from sandbox.world.assemblies import assemblies
from sandbox.world.build import Build
from sandbox.world.fired import pose_table
from sandbox.world.world import World


class Transfer:
    """A body goes on unless its start was changed, or that of anything jointed to it, or one of those joints."""

    def __init__(self, old: Build, new: Build, regardless: bool = False) -> None:
        self.old, self.new = old, new
        before, after = old.world.bodies, new.world.bodies
        source = _matches(old.world.names_in(before), new.world.names_in(after))
        same = source >= 0
        for column in ("position", "orientation", "velocity", "spin", "fixed"):
            same &= (getattr(before, column)[source] == getattr(after, column)).reshape(len(after), -1).all(axis=1)
        if not regardless:
            same &= ~_assemblies_with(new.world, ~same | _newly_jointed(old.world, new.world))
        self.moves_any = bool((~same & (source >= 0)).any())
        self._rows, self._sources = np.flatnonzero(same), source[same]

    def state(self, values: Floats) -> State:
        """The energy that the change makes counts as input. The hand lets go."""
        old, new, rows, sources = self.old, self.new, self._rows, self._sources
        before, after = view_state(old.model, values), copy_state(new.model, new.start)
        after.ledger[:] = before.ledger
        after.ledger[[HELD, STRIDE]] = 0
        after.position[rows], after.motion[rows] = before.position[sources], before.motion[sources]

        rotors, old_rotors = new.model.bodies.rotor[rows], old.model.bodies.rotor[sources]
        rotors, old_rotors = (each[(rotors >= 0) & (old_rotors >= 0)] for each in (rotors, old_rotors))
        after.orientation[rotors] = before.orientation[old_rotors]
        after.motion[len(after.position) + rotors] = before.motion[len(before.position) + old_rotors]

        controllers = _matches(list(old.world.controllers), list(new.world.controllers))
        kept = np.flatnonzero(controllers >= 0)
        after.motion[kept - len(controllers)] = before.motion[controllers[kept] - len(old.world.controllers)]
        orders = _matches(old.world.inputs, new.world.inputs)
        after.orders[np.flatnonzero(orders >= 0)] = before.orders[orders[orders >= 0]]
        events = _matches(*([each.names[actions.entity] for actions in each.events] for each in (old.world, new.world)))
        after.events[events >= 0] = before.events[events[events >= 0]]
        poses = _matches(
            *(
                [f"{each.names[a]} {each.names[each.bodies.entity[b]]}" for a, b in each.kept_poses]
                for each in (old.world, new.world)
            )
        )
        pose_table(new.world, after)[poses >= 0] = pose_table(old.world, before)[poses[poses >= 0]]
        if not self.moves_any:
            modes = _matches(_switch_names(old.world), _switch_names(new.world))
            after.modes[modes >= 0] = before.modes[modes[modes >= 0]]
        old, new = old.under(before.values), new.under(after.values)

        if len(new.model.rows.driven):
            obey_joints(new.model, after, new.work, True)
        after.ledger[INPUT] += sum(energies(new.model, after, new.work)) - sum(energies(old.model, before, old.work))
        return after


def _matches(old: list[str], new: list[str]) -> Ints:
    """For each new name its old place, or -1."""
    if old == new:
        return np.arange(len(new))
    places = {name: place for place, name in enumerate(old)}
    return np.array([places.get(name, -1) for name in new], dtype=int)


def _switch_names(world: World) -> list[str]:
    """One is carried only where its table is as it was. So a rope stays wound round what it is wound round."""
    seen = Counter[int]()
    names = []
    for entity in (entity for term, _ in world.switches for entity in term.entity.tolist()):
        seen[entity] += 1
        names.append(f"{world.names[entity]} {seen[entity]} {world.origin(entity)[0].spec!r}")
    return names


def _newly_jointed(old: World, new: World) -> Flags:
    def joints(world: World) -> list[object]:
        names, points = world.names_in(world.bodies[world.joint_points.body]), world.joint_points.at.tolist()
        starts, table = world.joint_start.tolist(), world.joints
        return [
            (kind, *direction, *names[first:last], *map(tuple, points[first:last]))
            for kind, direction, first, last in zip(table.kind, table.direction, starts, starts[1:], strict=False)
        ]

    known, marked = set(joints(old)), np.zeros(len(new.bodies), dtype=bool)
    fresh = np.array([joint not in known for joint in joints(new)], dtype=bool)
    marked[new.joint_points.body[np.repeat(fresh, new.joints.end_count)]] = True
    return marked & ~new.bodies.fixed


def _assemblies_with(world: World, marked: Flags) -> Flags:
    labels = assemblies(world, np.ones(len(world.joints), dtype=bool), through_fixed=False)
    return np.isin(labels, labels[marked])
