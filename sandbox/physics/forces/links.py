"""Springs and dampers: tension = k·stretch + c·rate, or the user's own law of stretch and rate."""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Laws, Model
from sandbox.physics.program import execute
from sandbox.physics.rigid import apply_force, locate_end
from sandbox.physics.state import State
from sandbox.physics.vectors import Vector, accumulate, dot, get, norm, scale, subtract
from sandbox.physics.workspace import Workspace

_LOBATTO = math.sqrt(3 / 7)


@inline
def linear_force(stiffness: float, stretch: float) -> float:
    return stiffness * stretch


@inline
def linear_energy(stiffness: float, stretch: float) -> float:
    return stiffness * stretch * stretch / 2


@inline
def _line(span: Vector) -> tuple[float, Vector]:
    """Length and direction. Ends that coincide have no direction, and so feel no force."""
    length = norm(span)
    return length, scale(span, 1 / length if length > 0 else 0.0)


@kernel
def link_geometry(model: Model, state: State, link: int) -> tuple[float, float, Vector, Vector, Vector]:
    """Length, its rate, the direction from first end to second, and the two ends' arms."""
    first_arm, first, first_velocity = locate_end(model, state, model.links.first, link)
    second_arm, second, second_velocity = locate_end(model, state, model.links.second, link)
    span, direction = subtract(second, first), get(model.links.direction, link)
    length = dot(span, direction)
    if dot(direction, direction) == 0:
        length, direction = _line(span)
    return length, dot(subtract(second_velocity, first_velocity), direction), direction, first_arm, second_arm


@inline
def pull_links(model: Model, state: State, work: Workspace) -> None:
    links = model.links
    for link in range(len(links.plain)):
        if not links.plain[link]:
            pull_link(model, state, work, link)
            continue
        first, second = links.first.body[link], links.second.body[link]
        length, direction = _line(subtract(get(state.position, second), get(state.position, first)))
        tension = linear_force(links.stiffness[link], length - links.rest_length[link])
        if model.bodies.mobility[first, 0] != 0:  # springs that share an anchor would queue up to add to it
            accumulate(work.force, first, scale(direction, tension))
        accumulate(work.force, second, scale(direction, -tension))
        if links.damping[link] != 0:
            rate = dot(subtract(get(state.motion, second), get(state.motion, first)), direction)
            viscous = linear_force(links.damping[link], rate)
            accumulate(work.resisting, first, scale(direction, viscous))
            accumulate(work.resisting, second, scale(direction, -viscous))


@kernel
def tension_parts(model: Model, link: int, length: float, rate: float) -> tuple[float, float]:
    """The tension at rest, whose work is stored, and what the rate adds, whose work is lost."""
    links = model.links
    stretch, viscous = length - links.rest_length[link], linear_force(links.damping[link], rate)
    if links.law[link] < 0:
        return linear_force(links.stiffness[link], stretch), viscous
    elastic = _law(model.laws, links.law[link], stretch, 0.0)
    return elastic, viscous + _law(model.laws, links.law[link], stretch, rate) - elastic


@kernel
def pull_link(model: Model, state: State, work: Workspace, link: int) -> None:
    length, rate, direction, first_arm, second_arm = link_geometry(model, state, link)
    elastic, viscous = tension_parts(model, link, length, rate)
    if math.isfinite(length + rate) and not math.isfinite(elastic + viscous):
        work.faulty[1] = link
    for forces, tension in ((work.force, elastic), (work.resisting, viscous)):
        if tension != 0:
            apply_force(model, forces, model.links.first.body[link], first_arm, scale(direction, tension))
            apply_force(model, forces, model.links.second.body[link], second_arm, scale(direction, -tension))


@kernel
def link_energy(model: Model, state: State) -> float:
    links, total = model.links, 0.0
    for link in range(len(links.plain)):
        stretch = link_geometry(model, state, link)[0] - links.rest_length[link]
        if links.law[link] < 0:
            total += linear_energy(links.stiffness[link], stretch)
        else:
            total += _law_energy(model.laws, links.law[link], stretch)
    return total


@kernel
def _law(laws: Laws, law: int, stretch: float, rate: float) -> float:
    laws.program.registers[0], laws.program.registers[1] = stretch, rate
    execute(laws.program, laws.start[law], laws.start[law + 1])
    return laws.program.registers[laws.program.outputs[law]]


@kernel
def _law_energy(laws: Laws, law: int, stretch: float) -> float:
    """∫ tension d(stretch) from 0, in panels that narrow around any kink in the law."""
    total, done, width = 0.0, 0.0, 1.0
    tolerance = 1e-13 * abs(_panel(laws, law, 0.0, stretch))
    for _ in range(2000):
        width = min(width, 1 - done)
        start, span = done * stretch, width * stretch
        halves = _panel(laws, law, start, span / 2) + _panel(laws, law, start + span / 2, span / 2)
        if abs(halves - _panel(laws, law, start, span)) > tolerance + 1e-13 * abs(halves) and width > 1e-12:
            width /= 2
            continue
        total, done, width = total + halves, done + width, 2 * width
        if done >= 1:
            return total
    return total + _panel(laws, law, done * stretch, (1 - done) * stretch)


@kernel
def _panel(laws: Laws, law: int, start: float, span: float) -> float:
    """Five-point Lobatto rule: it samples the panel's ends, so a kink cannot hide there."""
    total = 0.0
    for node, weight in ((-1.0, 9.0), (-_LOBATTO, 49.0), (0.0, 64.0), (_LOBATTO, 49.0), (1.0, 9.0)):
        total += weight * _law(laws, law, start + span * (1 + node) / 2, 0.0)
    return total * span / 180
