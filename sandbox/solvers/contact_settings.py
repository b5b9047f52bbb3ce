"""Sets up the custom solver's contact store for a model and a method."""

import math

import numpy as np

from sandbox.errors import RunError
from sandbox.physics.contacts.detect import detect_now
from sandbox.physics.contacts.store import FULL, POINTS, SHAPES, Contacts, NoContacts, Points, new_contacts, no_contacts
from sandbox.physics.model import GHOSTLY, Model
from sandbox.physics.state import State
from sandbox.solvers.methods import Controlled, Method

MOST_POINTS = 5_000_000
OVERLAP = 10  # slops: less than this is rounding in the file


def usual_room(model: Model) -> int:
    return 64 + 6 * len(model.bodies) + len(model.ropes) + 3 * len(model.torsions)


def make_contacts(model: Model, method: Method, room: int) -> Contacts | NoContacts:
    """A named method keeps its own step. `auto` and `reference` shorten theirs to follow stiff springs."""
    if not model.one_sided:
        return no_contacts()
    if not isinstance(method, Controlled):
        return new_contacts(model, room, math.inf, math.inf, 1, 1)
    quickest = 1 / max(_fastest_rate(model), 1e-300)
    return new_contacts(
        model, room, quickest, quickest / method.contact_substeps, method.contact_substeps, method.contact_effort
    )


def _fastest_rate(model: Model) -> float:
    """A bound, in 1/s, on how fast linear springs and dampers can act on any body (Gershgorin's)."""
    bodies, links, torsions = model.bodies, model.links, model.torsions
    count = len(bodies)
    sliding = bodies.inverse_mass[:count, 0]
    turning = np.where(bodies.rotor < 0, 0, bodies.inverse_mass[count + bodies.rotor].max(axis=1))
    stiffness, damping = np.zeros(count), bodies.drag * sliding
    acting = [(torsions.stiffness, torsions.damping, body, turning[body]) for body in (torsions.first, torsions.second)]
    for ends in (links.first, links.second):
        inverse_mass = sliding[ends.body] + turning[ends.body] * (ends.arm**2).sum(axis=1)
        acting.append((links.stiffness, links.damping, ends.body, inverse_mass))
    for springs, dampers, body, inverse_mass in acting:
        stiffness = stiffness + np.bincount(body, 2 * springs * inverse_mass, count)
        damping = damping + np.bincount(body, 2 * dampers * inverse_mass, count)
    return float((np.sqrt(stiffness) + damping).max())


def near_points(model: Model, state: State) -> Points:
    """Where shapes touch or overlap as they stand."""
    if (model.shapes.kind == GHOSTLY).all():
        return Points.zeros(0)
    room = usual_room(model)
    while True:
        contacts = new_contacts(model, room, math.inf, math.inf, 1, 1)
        detect_now(model, state, contacts)
        if not contacts.tally[FULL]:
            break
        room = more_room(room)
    points = contacts.points[: contacts.tally[POINTS]]
    return points[points.source == SHAPES]


def starting_overlaps(model: Model, state: State) -> list[tuple[int, int]]:
    points = near_points(model, state)
    points = points[points.gap < -OVERLAP * points.slop]
    return list(dict.fromkeys(zip(points.first.tolist(), points.second.tolist(), strict=True)))


def more_room(room: int) -> int:
    if room > MOST_POINTS:
        raise RunError(
            f"more than {MOST_POINTS:,} pairs are close at once: are many bodies at one place, or very fast?"
        )
    return 2 * room
