"""The passes over the points of contact. Each is traced once, and runs on a block of points that share no body."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sandbox.physics.heap import store
from sandbox.physics.heap.block import ANGULAR, Block, Kind
from sandbox.physics.internals.lanes import Lanes, compile_loops, greater, lesser, where
from sandbox.physics.vectors import ZERO, add, cross, dot, scale

RESTING = 1 / 8  # of the slowest blow
TINY = 1e-300  # keeps 0/0 away


def _size(parts: Sequence[Any]) -> Any:
    return abs(parts[0]) if len(parts) == 1 else Lanes.sqrt(sum(part * part for part in parts))


def _within(parts: Sequence[Any], bound: Any) -> list[Any]:
    if len(parts) <= 1:
        return [lesser(greater(part, -bound), bound) for part in parts]
    share = lesser(bound / (_size(parts) + TINY), 1.0)
    return [part * share for part in parts]


def _tangents(normal: Any, planar: bool) -> list[Any]:
    x, y, z = normal
    if planar:
        return [(-y, x, 0.0)]
    level = abs(z) < 0.7
    across = where(level, -y, 0.0), where(level, x, -z), where(level, 0.0, y)
    tangent = scale(across, 1 / (_size(across) + TINY))
    return [tangent, cross(normal, tangent)]


def _prepare(block: Block) -> None:
    """`other` is the bodies' inverse masses."""
    kind, loop, points, (linear, angular) = block.kind, block.loop, block.points, block.kind.axes
    normal, first_arm, second_arm, belt, load = (
        block.gathered(points, column, linear)
        for column in (store.NORMAL, store.FIRST_ARM, store.SECOND_ARM, store.BELT, store.LOAD)
    )
    couple, tangents = block.gathered(points, store.COUPLE, angular), _tangents(normal, kind.planar)
    names = "friction", "static_friction", "restitution", "thickness", "rolling", "sticks"
    for name, value in zip(names, loop.gather(points, store.FRICTION, len(names)), strict=True):
        block[name] = value
    block["gap"], block["blows"] = loop.gather(points, store.GAP)[0], 0.0
    block["stuck"] = where(dot(load, load) > 0, block["sticks"], 0.0)
    inertias = []
    for name, column in (("first_inverse", store.FIRST_BODY), ("second_inverse", store.SECOND_BODY)):
        block[name], zz, *rest = loop.gather(loop.rows(block.other, column), 0, 2 if kind.planar else 7)
        xx, yy, xy, xz, yz = rest or [0.0] * 5
        inertias.append([(xx, xy, xz), (xy, yy, yz), (xz, yz, zz)])
    ways = [(way, ZERO) for way in [normal, *tangents][: kind.slides.stop]]
    ways += [(ZERO, axis) for axis in ([(0.0, 0.0, 1.0)] if kind.planar else [*tangents, normal])[: len(kind.pivots)]]
    for row, (direction, axis) in enumerate(ways):
        levers = [add(cross(arm, direction), axis) for arm in (first_arm, second_arm)]
        responses = [tuple(dot(line, lever) for line in own) for own, lever in zip(inertias, levers, strict=True)]
        for name, vector in zip(("direction", *ANGULAR), (direction, *levers, *responses), strict=True):
            for part in range(3):
                block[name, row, part] = vector[part]
        block["belt", row] = dot(belt, direction) if row else 0.0
        block["total", row] = block["booked", row] = 0.0
        block["impulse", row] = (dot(load, direction) + dot(couple, axis)) * block.term(store.SUBSTEP)
    # Rows that are bounded together share one mass, so that friction ends up opposite to the slip.
    for rows in filter(None, (range(1), kind.slides, kind.pivots)):
        inverse = 0.0
        for row in rows:
            inverse = greater(sum(abs(_coupling(block, row, other)) for other in rows), inverse)
        for row in rows:
            block["mass", row] = where(inverse > 0, 1 / inverse, 0.0)
    _measure(block)


def _coupling(block: Block, row: int, other: int) -> Any:
    turning = sum(
        dot(block.vector(f"{side}_lever", row), block.vector(f"{side}_response", other)) for side in ("first", "second")
    )
    return turning + (block["first_inverse"] + block["second_inverse"]) * (
        row == other and row not in block.kind.pivots
    )


def _measure(block: Block) -> None:
    block.read()
    for row in block.kind.rows:
        block["rate", row] = block.rate(row)


def _is_struck(block: Block, rate: Any) -> Any:
    arrives = block["gap"] + block.term(store.SUBSTEP) * rate < 0
    return arrives & (rate < -block.term(store.SLOWEST_BLOW)) & (block["restitution"] > store.NO_BLOW)


def _strike(block: Block) -> None:
    """Blows, one at a time so that none can gain energy, and up to a substep early. Tallies their loss, or TINY."""
    slides = block.kind.slides
    with block.loop.if_any(_is_struck(block, block["rate", 0])):
        block.read()
        rate, restitution = block.rate(0), block["restitution"]
        struck = _is_struck(block, rate)
        blow = where(struck, -(1 + restitution) * block["mass", 0] * rate, 0.0)
        block.push(0, blow)
        slips = [block.rate(row) for row in slides]
        rubs = _within([-block["mass", row] * block.rate(row) for row in slides], block["friction"] * blow)
        for row, rub in zip(slides, rubs, strict=True):
            block.push(row, rub)
        work = blow * rate * (1 - restitution)
        for row, rub, slip in zip(slides, rubs, slips, strict=True):
            work += rub * (slip + block.rate(row))
        for row, impulse in enumerate([blow, *rubs]):
            block["total", row] += impulse
        block["blows"] += where(struck, 1.0, 0.0)
        block["stuck"] = where(struck, block["sticks"], block["stuck"])
        block.loop.tally(greater(-0.5 * work, where(struck, TINY, 0.0)))
        block.write()


def _warm(block: Block) -> None:
    block.read()
    for row in block.kind.rows:
        block.push(row, block["impulse", row])
    block.write()


def _solve(block: Block) -> None:
    """An open point may just close within the substep. An overlap is a stiff, heavily damped spring."""
    block.read()
    gap, impulse, term = block["gap"], block["impulse", 0], block.term
    is_open, rate, mass = gap > 0, block.rate(0), block["mass", 0]
    if block.kind.rolls:
        is_open &= block["stuck"] < 1
    spring = term(store.MASS_SCALE) * (impulse - mass * (rate + term(store.BIAS_RATE) * gap))
    most = impulse - mass * (rate - term(store.PARTING) * block["thickness"])
    _press(block, where(is_open, impulse - mass * (rate + gap / term(store.SUBSTEP)), lesser(spring, most)))


def _relax(block: Block) -> None:
    """Takes back the speed with which overlaps were parted and gaps were closed."""
    block.read()
    impulse = block["impulse", 0]
    allowed = where(abs(impulse) > 0, 0.0, greater(block["gap"], 0.0) / block.term(store.SUBSTEP))
    _press(block, impulse - block["mass", 0] * (block.rate(0) + allowed))


def _press(block: Block, impulse: Any) -> None:
    """Sets the normal impulse, and then the friction that it allows."""
    kind, held = block.kind, block["stuck"] > 0
    block.change(0, pressed := where(held, impulse, greater(impulse, 0.0)))

    def resist(rows: range, bound: Any) -> None:
        wanted = [block["impulse", row] - block["mass", row] * block.rate(row) for row in rows]
        for row, each in zip(rows, _within(wanted, where(held, 1 / TINY, bound)), strict=True):
            block.change(row, each)

    if kind.rubs:
        slip = sum(block["rate", row] * block["rate", row] for row in kind.slides)
        slowest = block.term(store.SLOWEST_SLIP) * block["thickness"]
        resist(kind.slides, where(slip > slowest * slowest, block["friction"], block["static_friction"]) * pressed)
    if kind.rolls:
        resist(kind.pivots[:2], block["rolling"] * pressed)
        resist(kind.pivots[2:], 0.0)
    block.write()


def _follow(block: Block) -> None:
    """After a substep, in which the bodies moved with `other`. Tallies the work that its impulses took out."""
    block.read(block.other)
    block["gap"] += block.term(store.SUBSTEP) * block.rate(0)
    block["stuck"] = where(block["impulse", 0] > 0, block["sticks"], block["stuck"])
    before = [block["rate", row] for row in block.kind.rows]
    _measure(block)
    pressing, *rubbing = (block["impulse", row] * (before[row] + block["rate", row]) for row in block.kind.rows)
    # What a point at rest gives under its load is an error, and no impact.
    block.loop.tally(
        -0.5 * (where(abs(before[0]) > block.term(store.SLOWEST_BLOW) * RESTING, pressing, 0.0) + sum(rubbing))
    )
    for row in block.kind.rows:
        block["total", row] += block["impulse", row]


def _drive(block: Block) -> None:
    """Tallies the work of belts and of bodies whose motion is given, which moved with `other`, in the last substep."""
    if not block.kind.driven:
        return
    block.read(block.other)
    for part, side in enumerate(("first", "first", "second", "second")):
        block.moving[part] = scale(block.moving[part], where(block[f"{side}_inverse"] > 0, 0.0, 1.0))
    for row in block.kind.rows:
        block.loop.tally((block["booked", row] - block["total", row]) * block.rate(row))
        block["booked", row] = block["total", row]


def _finish(block: Block) -> None:
    """Writes the forces back."""
    kind = block.kind
    for name, time, column in (("impulse", store.SUBSTEP, store.LOAD), ("total", store.DURATION, store.MEAN_LOAD)):
        load = couple = ZERO
        for row in kind.rows:
            force = block[name, row] * (1 / block.term(time))
            load = add(load, scale(block.vector("direction", row), force))
            couple = add(couple, scale(block.vector("second_lever", row), force * (row in kind.pivots)))
        block.loop.scatter(block.points, column, [*load, *couple])
    block.loop.scatter(block.points, store.BLOWS, [block["blows"]])


@cache
def compile_sweeps(kind: Kind) -> list[int]:
    """In the order of `store.Sweep`. Each takes (blocks, table, indices, points, motion, other, terms)."""

    def body(sweep: Callable[[Block], None]) -> Callable[..., None]:
        return lambda *arguments: sweep(Block(kind, *arguments))

    sweeps = _prepare, _measure, _strike, _warm, _solve, _relax, _follow, _drive, _finish
    return compile_loops(repr(kind), [body(sweep) for sweep in sweeps], len(kind.columns), store.INDEX_WIDTH, 4)
