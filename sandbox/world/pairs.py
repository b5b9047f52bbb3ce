"""Compiles the laws between pairs that are not worth listing one by one."""

from dataclasses import replace

import numpy as np

from sandbox.formula.crowds import suits_lanes
from sandbox.formula.laws import Pairs, Stores, Term
from sandbox.formula.leaves import ATTRIBUTES, reads
from sandbox.language import tr
from sandbox.physics.compiler import address_of
from sandbox.physics.model import CROWD_LANES, PairLaws
from sandbox.physics.pair_laws import apply_pair_laws
from sandbox.world.lowering import SLIDING, Layout, assembled
from sandbox.world.recipes import crowd_batches, force_batches, sum_batches, turned_bodies
from sandbox.world.world import World

MOST_LISTED_PAIRS = 500_000  # 4 MB of indices. More are found at each step, as are those within a cutoff.
FEW_PAIRS = 200  # which are quicker to run through than to search
CROWD = 64  # members, from which a law between every two is worth its own routine


def is_searched(world: World, pairs: Pairs) -> bool:
    reads_angles = any(len(rows) for rows in turned_bodies([Stores(pairs.energy)]))
    if reads_angles and pairs.count > MOST_LISTED_PAIRS:
        problem = tr(
            "a potential of angles may have at most {most_listed_pairs:,} pairs", most_listed_pairs=MOST_LISTED_PAIRS
        )
        raise world.origin(pairs.entity)[0].error(pairs.key, problem)
    many = pairs.count > (MOST_LISTED_PAIRS if pairs.cutoff == np.inf else FEW_PAIRS)
    return not reads_angles and (many or _is_crowd(pairs))


def pair_laws(usual: Layout, laws: list[Pairs]) -> PairLaws:
    # Any body may be either of a pair, so all are taken to move. A fixed one ignores its force.
    layout = replace(usual, freedom=np.full(len(usual.bodies), SLIDING))
    membership = np.zeros((len(laws), len(layout.bodies)), int)
    forces, energies = [], []
    for row, law in zip(membership, laws, strict=True):
        row[law.sets[0]] += 1
        row[law.sets[-1]] += 2
        term, pair = Term(np.array([law.entity]), [Stores(law.energy)], key=law.key), (law.first, law.second)
        if _is_crowd(law):
            forces.append(list(crowd_batches(layout, law, wants_energy=False)))
            energies.append(list(crowd_batches(layout, law, wants_energy=True)))
        else:
            forces.append(list(force_batches(layout, term, pair)))
            energies.append(list(sum_batches(layout, law.energy, 1, pair)))
    crowds = [np.sort(law.sets[0]) if _is_crowd(law) else np.zeros(0, int) for law in laws]
    members = np.concatenate([*crowds, np.zeros(CROWD_LANES, int)])
    jolts = [law.edge_force * layout.bodies.inverse_mass[np.concatenate(law.sets)].max() for law in laws]
    pushing, summing = (assembled(layout, each)[0] for each in (forces, energies))
    return PairLaws(
        pushing,
        summing,
        np.array([law.cutoff for law in laws]),
        membership,
        np.cumsum([0, *map(len, crowds)]),
        members,
        layout.bodies.attributes[: len(ATTRIBUTES), members],
        float(max(filter(np.isfinite, jolts), default=0.0)),
        address_of(apply_pair_laws) if laws else 0,
    )


def _is_crowd(pairs: Pairs) -> bool:
    if len(pairs.sets) > 1 or len(pairs.sets[0]) < CROWD or pairs.cutoff < np.inf:
        return False
    return "position" in reads(pairs.energy) and suits_lanes(pairs.energy)
