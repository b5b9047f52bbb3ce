"""The vocabulary of quantities: what each name means, in terms of what the kernels can measure."""

import math
from dataclasses import dataclass
from functools import reduce

from sandbox.errors import SceneError, suggest
from sandbox.physics import measure
from sandbox.physics.model import ROD, Bodies
from sandbox.physics.state import ANGLE, FREQUENCY, IMPACTS, INPUT, LOST, MUTE, STARTING_ENERGY, TIME, offsets
from sandbox.scene.expression import Call, Expression, Name, Number
from sandbox.scene.parser import parse
from sandbox.world.components import ROPE, Formula
from sandbox.world.controllers import LAWS, STATES
from sandbox.world.world import World


@dataclass(frozen=True)
class Measurement:
    kind: int
    subject: int = 0
    other: int = 0  # a joint, or a touching body
    axis: int = 0


@dataclass(frozen=True)
class Derived:
    """An operation on measurements."""

    operation: str
    arguments: tuple["Meaning", ...]


Meaning = Expression | Formula | Measurement | Derived

AXES = "xyz"
ACCOUNT = ("kinetic", "potential", "total", "input", "lost", "error")
_FIELDS = {"gravity": measure.GRAVITY, "hand": measure.HAND, "drag": measure.DRAG}
_ZERO = Number(0.0)


def _sum(terms: list[Meaning]) -> Meaning:
    return reduce(lambda a, b: Derived("+", (a, b)), terms)


def _magnitude(parts: list[Meaning]) -> Meaning:
    return reduce(lambda a, b: Derived("hypot", (a, b)), parts)


def default_columns(world: World) -> list[str]:
    planar = world.settings.dimensions == 2
    state = ("x", "y", "vx", "vy", "angle", "spin") if planar else ("x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz")
    bodies = [f"{name}.{part}" for name in world.names_in(world.bodies[world.moving]) for part in state]
    energies = [f"energy.{part}" for part in ACCOUNT]
    return [*bodies, *energies, *world.probes, *(f"{name}.output" for name in world.controllers)]


def suggestions(world: World, selected: str | None) -> list[str]:
    """Quantities to pick from, the selected entity's first."""
    planar, found = world.settings.dimensions == 2, []
    axes = AXES[: world.settings.dimensions]
    for name in dict.fromkeys([selected or "", *world.names[1:40]]):
        if (body := world.row(world.bodies, name)) is not None and not world.bodies.fixed[body]:
            parts = [prefix + axis for prefix in ("", "v", "a") for axis in axes]
            parts += [*(("angle", "spin") if planar else ("wx", "wy", "wz")), "speed", "kinetic", "potential", "energy"]
            found += [f"{name}.{part}" for part in parts]
        elif world.row(world.links, name) is not None:
            found += [f"{name}.{part}" for part in ("length", "stretch", "tension")]
    signals = [f"{name}.{part}" for name in world.controllers for part in ("output", "error")]
    whole = ["t", *list(world.probes)[:40], *signals, *(f"energy.{part}" for part in ACCOUNT)]
    return found + whole if selected else whole + found


class Vocabulary:
    def __init__(self, world: World, bodies: Bodies) -> None:
        self.world, self.bodies = world, bodies
        self.starts = offsets(bodies)

    def meaning(self, name: str) -> Meaning:
        world = self.world
        *owners, part = name.split(".")
        if not owners:
            if name in world.probes:
                return world.probes[name].value
            if name in world.parameters:
                return Number(world.parameters[name])
            if name.lower() == "t":
                return self._ledger(TIME)
            if name.lower() == "impacts":
                return self._ledger(IMPACTS)
            if name in world.ids:
                raise SceneError(f"'{name}' needs a part, as in '{name}.{next(iter(self._parts(name)), 'BODY.fx')}'")
            raise SceneError(
                f"'{name}' is not known{suggest(name, ['t', 'impacts', *world.parameters, *world.probes])}"
            )
        if len(owners) > 2:
            raise SceneError(f"'{name}' is not a quantity")
        parts = self._parts(owners[0]) if len(owners) == 1 else self._forces(*owners)
        if part.lower() not in parts:
            hint = suggest(part, parts) if parts else f"; its force on a body is '{owners[0]}.BODY.fx'"
            raise SceneError(f"'{'.'.join(owners)}' has no quantity '{part}'{hint}")
        return parts[part.lower()]

    def _ledger(self, entry: int) -> Measurement:
        return Measurement(measure.STORED, entry)

    def _parts(self, owner: str) -> dict[str, Meaning]:
        world = self.world
        if (body := world.row(world.bodies, owner)) is not None:
            return self._body(owner, body)
        if (link := world.row(world.links, owner)) is not None:
            length = Measurement(measure.LENGTH, link)
            stretch = Derived("-", (length, Number(world.links.rest_length[link])))
            tension: Meaning = Measurement(measure.TENSION, link)
            if world.links.kind[link] == ROPE:
                tension = _magnitude([Measurement(measure.ROPE_FORCE, link, axis=axis) for axis in range(3)])
            return {"length": length, "stretch": stretch, "tension": tension}
        if (joint := world.row(world.joints, owner)) is not None and world.joints.kind[joint] == ROD:
            ends = world.joint_points[world.joint_start[joint] : world.joint_start[joint] + 2]
            length = Measurement(measure.SPAN, int(world.joint_start[joint]))
            stretch = Derived("-", (length, Number(math.dist(*ends.at))))
            return {
                "length": length,
                "stretch": stretch,
                "tension": Measurement(measure.ROD_TENSION, int(ends.body[0]), joint),
            }
        if owner in world.controllers:
            parts = self.controller(owner)
            return {part: parts[part] for part in ("output", "error", "target", "measure", "integral")}
        if owner.lower() == "energy":
            return {
                "kinetic": Measurement(measure.ALL_KINETIC),
                "potential": Measurement(measure.ALL_POTENTIAL),
                "total": parse("energy.kinetic + energy.potential"),
                "input": self._ledger(INPUT),
                "lost": self._ledger(LOST),
                "error": _sum(
                    [
                        Derived("-", (Name(("energy.total",)), self._ledger(STARTING_ENERGY))),
                        parse("energy.lost - energy.input"),
                    ]
                ),
            }
        if owner in world.ids or owner.lower() in _FIELDS:
            return {}
        raise SceneError(f"nothing is named '{owner}'{suggest(owner, ['energy', *world.ids])}")

    def controller(self, name: str) -> dict[str, Meaning]:
        """Its keys, its states, and what follows from them."""
        controller, count = self.world.controllers[name], len(self.world.controllers)
        first = self.starts.turn - 3 * (count - controller.row)
        parts: dict[str, Meaning] = {"limit": _ZERO, **controller.keys}
        parts |= {state: Measurement(measure.STORED, first + place) for place, state in enumerate(STATES)}
        parts["target"] = _sum([parts["target"], self._order(len(self.world.drives) + controller.row, 0)])

        def expanded(law: Expression) -> Meaning:
            if isinstance(law, Call):
                return Derived(law.operation, tuple(map(expanded, law.arguments)))
            return parts[law.text] if isinstance(law, Name) else law

        for part, law in LAWS.items():
            parts[part] = expanded(law)
        if "limit" in controller.keys:
            return parts | {"output": parts["limited"], "integral_rate": parts["limited_integral_rate"]}
        return parts | {"output": parts["demand"]}

    def _order(self, row: int, axis: int) -> Meaning:
        size, frequency = (self._order_entry(row, entry) for entry in (axis, FREQUENCY))
        return Derived("*", (size, Derived("cos", (Derived("*", (frequency, self._ledger(TIME))),))))

    def _order_entry(self, row: int, entry: int) -> Measurement:
        return Measurement(measure.STORED, self.starts.orders + 5 * row + entry)

    def _drive(self, drive: int, axis: int) -> Meaning:
        heard = Derived("-", (Number(1.0), self._order_entry(drive, MUTE)))
        return _sum([Derived("*", (heard, self.world.drive_values[3 * drive + axis].tree)), self._order(drive, axis)])

    def _body(self, name: str, body: int) -> dict[str, Meaning]:
        rotor = int(self.bodies.rotor[body])
        parts: dict[str, Meaning] = {}
        for index, axis in enumerate(AXES):
            spin = self.starts.motion + 3 * (len(self.bodies) + rotor) + index
            parts[axis] = Measurement(measure.STORED, self.starts.position + 3 * body + index)
            parts[f"v{axis}"] = Measurement(measure.STORED, self.starts.motion + 3 * body + index)
            parts[f"a{axis}"] = Measurement(measure.ACCELERATION, body, axis=index)
            parts[f"w{axis}"] = _ZERO if rotor < 0 else Measurement(measure.STORED, spin)
        if self.world.settings.dimensions == 2:
            angle = Measurement(measure.STORED, self.starts.turn + 5 * rotor + ANGLE)
            parts["angle"] = Number(self.world.bodies.angle[body]) if rotor < 0 else angle
            parts["spin"] = parts["wz"]
        parts["speed"] = _magnitude([parts[f"v{axis}"] for axis in AXES])
        parts["kinetic"] = Measurement(measure.KINETIC, body)
        parts["potential"] = Measurement(measure.HEIGHT_ENERGY, body)
        parts["energy"] = _sum([parts["kinetic"], parts["potential"]])
        return parts

    def _forces(self, source: str, target: str) -> dict[str, Meaning]:
        world = self.world
        if (body := world.row(world.bodies, target)) is None:
            raise SceneError(f"there is no body '{target}'{suggest(target, world.names_in(world.bodies))}")
        return {f"f{axis}": self.force(source, body, index) for index, axis in enumerate(AXES)}

    def force(self, source: str, body: int, axis: int) -> Meaning:
        world = self.world
        if (link := world.row(world.links, source)) is not None:
            on_first = Measurement(
                measure.ROPE_FORCE if world.links.kind[link] == ROPE else measure.LINK_FORCE, link, axis=axis
            )
            if body == world.links.first.body[link]:
                return on_first
            if body == world.links.second.body[link]:
                return Derived("-", (_ZERO, on_first))
        elif (joint := world.row(world.joints, source)) is not None:
            if body in world.joint_points.body[world.joint_start[joint] : world.joint_start[joint + 1]]:
                return Measurement(measure.JOINT_FORCE, body, joint, axis)
        elif (drive := world.row(world.drives, source)) is not None:
            if body == world.drives.on.body[drive]:
                return _ZERO if world.drives.is_torque[drive] else self._drive(drive, axis)
        elif (other := world.row(world.bodies, source)) is not None:
            return Measurement(measure.CONTACT_FORCE, body, other, axis)
        elif source not in world.ids:
            if source.lower() not in _FIELDS:
                raise SceneError(f"nothing is named '{source}'{suggest(source, [*_FIELDS, *world.ids])}")
            return Measurement(_FIELDS[source.lower()], body, axis=axis)
        raise SceneError(f"'{source}' does not act on '{world.names[world.bodies.entity[body]]}'")
