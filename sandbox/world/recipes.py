"""What is compiled for each kind of law. Nothing here is derived by hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from sandbox.formula.crowds import CrowdWriter
from sandbox.formula.derivatives import Load, loads, rate
from sandbox.formula.graph import ONE, ZERO, Node, leaves, ordered, rewritten, total
from sandbox.formula.laws import Account, Acts, Applied, Holds, Limits, Pairs, Restores, Slips, Stores, Term
from sandbox.formula.leaves import CONSTANT, MOTION, POSE, Body
from sandbox.formula.native import Write, Writer
from sandbox.formula.vector import Vector
from sandbox.formula.wide import LANES, BatchWriter
from sandbox.physics.bundle import Ints
from sandbox.physics.model import BIAS, GAP, RATE, SETTING, STOP_WIDTH
from sandbox.world.lowering import FIXED, TURNING, Batch, Form, Layout, batches_of
from sandbox.world.switches import Switch
from sandbox.world.tracing import TYPED

MANY_COPIES = LANES  # with fewer, the loop in vector lanes would be compiled for nothing
_KINKS = ("min", "max", "abs", "atan2", "==", "!=")
Place = tuple[int, bool]  # a body of the formula, and whether it is its spin


@dataclass(frozen=True)
class ForceFacts:
    works: bool  # its work is booked, or it depends on velocity or time
    steady: bool
    smooth: bool


@dataclass(frozen=True)
class RowFacts:
    places: list[Place]  # of its entries in the Jacobian
    driven: bool


def _entries(form: Form, found: dict[Body, Load]) -> dict[tuple[Body, bool], list[Node]]:
    """The forces and torques that are not zero, on the bodies that can answer them."""
    keys = [
        (body, spin)
        for body in found
        for spin in (False, True)
        if form.freedom(body) >= (TURNING if spin else FIXED + 1)
    ]
    parts = form.special(part for body, spin in keys for part in (found[body].torque if spin else found[body].force))
    vectors = {key: parts[3 * number : 3 * number + 3] for number, key in enumerate(keys)}
    return {key: vector for key, vector in vectors.items() if not all(part.equals(0) for part in vector)}


def _written(out: int, base: Any, offset: int, parts: Iterable[Node], adds: bool = False) -> Iterator[Write]:
    """Zeros are left out: nothing else writes there."""
    return (Write(out, base, offset + axis, part, adds) for axis, part in enumerate(parts) if not part.equals(0))


def _is_mode(node: Node) -> bool:
    """Of a switch. It depends on no more than the switch's argument, which is in the formula too."""
    return node.operation == "stored" and type(node.owner.region) is Switch


def _roots(law: Applied) -> list[Node]:
    if isinstance(law, Stores):
        return [law.energy, ONE]
    return [law.measure, law.tension] if isinstance(law, Restores) else [law.rate, law.force]


def force_batches(layout: Layout, term: Term, first: Iterable[Body] = ()) -> Iterator[Batch]:
    laws: list[Applied] = term.of_kind(Stores | Acts | Restores)

    def recipe(form: Form) -> tuple[list[Write], Node, ForceFacts]:
        writes: list[Write] = []
        for account in Account:
            found = loads((law.rate, law.force) for law in laws if law.account == account)
            for (body, spin), vector in _entries(form, found).items():
                writes += _written(account.value, form.slot(body, spin), 0, vector, adds=True)
        nodes = ordered(write.value for write in writes)
        inputs = [node for node in nodes if not node.operands and not _is_mode(node)]
        read = {node.operation for node in inputs} - CONSTANT - {"number", "own"}
        works = any(write.out != Account.STORED for write in writes) or bool(read - POSE)
        roots = ordered(node for law in laws for node in _roots(law))
        rough = bool(term.key) and any(node.operation in _KINKS or node.part == TYPED for node in roots)
        # 0 for each force that is a number, which is how a typed law that gives none is found.
        check = total(write.value - write.value for write in writes) if term.key else ZERO
        return writes, check, ForceFacts(works, not (read or works or any(map(_is_mode, nodes))), not rough)

    writer = BatchWriter if first or len(term) >= MANY_COPIES else Writer
    purpose = ("force", bool(term.key), writer, *((type(law), law.account) for law in laws))
    formulas = [node for law in laws for node in _roots(law)]
    return batches_of(layout, purpose, formulas, len(term) if laws else 0, recipe, first, writer)


def sum_batches(layout: Layout, formula: Node, count: int, first: Iterable[Body] = ()) -> Iterator[Batch]:
    return batches_of(layout, "sum", [formula], count, lambda form: ([], form.special([formula])[0], None), first)


def crowd_batches(layout: Layout, law: Pairs, wants_energy: bool) -> Iterator[Batch]:
    """The forces or the energy of a law between every two of one set."""

    def recipe(form: Form) -> tuple[list[Write], Node, None]:
        if wants_energy:
            return [], form.special([law.energy])[0], None
        entries = _entries(form, loads([(rate(law.energy), -ONE)]))
        writes = (_written(int(body is law.second), None, 0, force) for (body, _), force in entries.items())
        return list(chain.from_iterable(writes)), ZERO, None

    sides = tuple(leaf.owner is law.first for leaf in leaves([law.energy]))  # which the form alone does not tell
    purpose = "crowd", wants_energy, sides
    return batches_of(layout, purpose, [law.energy], 1, recipe, new_writer=partial(CrowdWriter, earlier=law.first))


def typed_formulas(term: Term) -> Iterator[Node]:
    """Those of its formulas that may hold a user's expression."""
    for law in term.laws if term.key else ():
        if isinstance(law, Holds):
            yield law.measure or law.rate
        elif isinstance(law, Limits | Slips):
            yield law.gap if isinstance(law, Limits) else law.rate
        else:
            yield law.energy if isinstance(law, Stores) else law.force


def result_batches(layout: Layout, formulas: list[Node], count: int) -> Iterator[Batch]:
    """They need the column `result`: where each copy's first goes."""

    def recipe(form: Form) -> tuple[list[Write], Node, None]:
        return [Write(0, form.column("result"), at, node) for at, node in enumerate(form.special(formulas))], ZERO, None

    return batches_of(layout, "result", formulas, count, recipe)


def row_batches(layout: Layout, laws: list[Holds], count: int) -> Iterator[tuple[Batch, Batch]]:
    """The geometry and the bias. For law n they need the columns `rowN` and `entryN`."""

    def geometry(form: Form) -> tuple[list[Write], Node, list[RowFacts]]:
        writes, facts = list[Write](), []
        for number, law in enumerate(laws):
            (at_rest,) = rewritten([law.rate], lambda node: ZERO if node.operation in MOTION else None)
            gap, offset = form.special([law.measure or ZERO, at_rest])
            entries, row = _entries(form, loads([(law.rate, ONE)])), form.column(f"row{number}")
            writes += [Write(0, row, 0, gap), *_written(2, row, 0, [offset])]
            for entry, vector in enumerate(entries.values()):
                writes += _written(1, form.column(f"entry{number}", 3), 3 * entry, vector)
            facts.append(RowFacts([form.place(*key) for key in entries], not offset.equals(0)))
        return writes, ZERO, facts

    def bias(form: Form) -> tuple[list[Write], Node, None]:
        values = form.special(rate(law.rate) for law in laws)
        return [Write(0, form.column(f"row{number}"), 0, value) for number, value in enumerate(values)], ZERO, None

    roots, kinds = [law.measure or law.rate for law in laws], tuple(law.measure is None for law in laws)
    both = (batches_of(layout, (each.__name__, kinds), roots, count if laws else 0, each) for each in (geometry, bias))
    return zip(*both, strict=True)


def stop_batches(layout: Layout, law: Limits | Slips | Switch, count: int) -> Iterator[Batch]:
    """They need the columns `stop` and `entry`."""
    if isinstance(law, Switch):
        gap, speed, setting = law.gap, law.argument, law.wanted
        roots = [gap, speed, setting, *(node for pair in law.action for node in pair if law.can_stick)]
    else:
        gap, speed, setting = (
            (law.gap, law.rate, law.restitution) if isinstance(law, Limits) else (ZERO, law.rate, law.bound)
        )
        roots = [gap if isinstance(law, Limits) else speed, setting]

    def recipe(form: Form) -> tuple[list[Write], Node, RowFacts]:
        jacobian = action = (
            {} if isinstance(law, Switch) and not law.can_stick else _entries(form, loads([(speed, ONE)]))
        )
        if isinstance(law, Switch) and jacobian:
            action = _entries(form, loads(law.action))
        table = dict(zip((GAP, RATE, BIAS, SETTING), form.special([gap, speed, rate(speed), setting]), strict=True))
        writes = [Write(0, form.column("stop", STOP_WIDTH), column, value) for column, value in table.items()]
        for entry, key in enumerate(keys := list(jacobian | action)):
            for out, vectors in ((1, jacobian), (2, action)):
                writes += _written(out, form.column("entry", 3), 3 * entry, vectors.get(key, Vector()))
        return writes, ZERO, RowFacts([form.place(*key) for key in keys], False)

    return batches_of(layout, ("stop", type(law).__name__, getattr(law, "can_stick", None)), roots, count, recipe)


def turned_bodies(laws: Iterable[Any]) -> Iterator[Ints]:
    """The rows of the bodies that these laws could turn."""
    for law in laws:
        measure = next(filter(None, (getattr(law, name, None) for name in ("energy", "measure", "gap", "rate"))))
        arms = [leaf.owner for leaf in leaves([measure]) if leaf.operation == "carried"]
        for arm in arms:
            rows, lengths = np.broadcast_arrays(arm.body.rows, arm.vectors.any(axis=1))
            yield rows[lengths]
        # With its arms at 0, a point's velocity has no spin in it.
        (rest,) = (
            rewritten([measure], lambda node: ZERO if node.operation == "carried" else None) if arms else [measure]
        )
        yield from (leaf.owner.rows for leaf in leaves([rest]) if leaf.operation in ("angle", "orientation", "spin"))
