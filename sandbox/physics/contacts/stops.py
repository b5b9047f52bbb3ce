"""Ropes, hinge limits and motors, as points of contact.

rope   gap = length − distance between its ends
limit  gap = angle − lowest, and highest − angle
motor  no gap: it seeks a rate of turning, with a bounded torque
"""

from sandbox.physics.compiler import kernel
from sandbox.physics.contacts.points import new_point, relative_motion, set_arms, turn_response
from sandbox.physics.contacts.store import LIMIT, MOTOR, Contacts
from sandbox.physics.forces.links import link_geometry
from sandbox.physics.forces.torsions import hinge_axis, twist
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.vectors import Vector, dot, get, norm, scale, subtract

ROPE_SLOP = 1e-5  # of its length
LIMIT_SLOP = 1e-4  # rad


@kernel
def add_stops(model: Model, state: State, contacts: Contacts, horizon: float) -> None:
    points, key = contacts.points, len(state.position) ** 2
    for link in model.ropes:
        first, second = model.links.first.body[link], model.links.second.body[link]
        distance, _, direction, first_arm, second_arm = link_geometry(model, state, link)
        gap, key = model.links.rest_length[link] - distance, key + 1
        if gap <= contacts.reach[first] + contacts.reach[second] and distance > 0:
            point = new_point(contacts, key, first, second, link, scale(direction, -1.0), gap)
            set_arms(model, contacts, point, first_arm, second_arm)
            velocity, centripetal = relative_motion(state, contacts, first, second, first_arm, second_arm)
            points.swing[point] = -dot(direction, centripetal)
            points.curve[point] = (dot(velocity, direction) ** 2 - dot(velocity, velocity)) / distance
            points.friction[point], points.restitution[point], points.slop[point] = 0.0, 0.0, ROPE_SLOP * distance

    torsions = model.torsions
    for hinge in range(len(torsions.first)):
        first, second = contacts.spin_slot[torsions.first[hinge]], contacts.spin_slot[torsions.second[hinge]]
        axis, key = hinge_axis(model, state, hinge), key + 3
        angle = dot(twist(model, state, hinge), axis)
        rate = norm(subtract(get(state.motion, second), get(state.motion, first)))
        urge = contacts.urge[first] + contacts.urge[second]
        margin = 0.1 + 2 * horizon * (rate + abs(torsions.speed[hinge]) + horizon * urge)
        if angle - torsions.lowest[hinge] < margin:
            _add_turning(model, contacts, key - 2, hinge, LIMIT, axis, angle - torsions.lowest[hinge], 0.0)
        if torsions.highest[hinge] - angle < margin:
            _add_turning(
                model, contacts, key - 1, hinge, LIMIT, scale(axis, -1.0), torsions.highest[hinge] - angle, 0.0
            )
        if torsions.max_torque[hinge] > 0:
            _add_turning(model, contacts, key, hinge, MOTOR, axis, torsions.speed[hinge], torsions.max_torque[hinge])


@kernel
def _add_turning(
    model: Model, contacts: Contacts, key: int, hinge: int, source: int, axis: Vector, gap: float, torque: float
) -> None:
    points, first, second = contacts.points, model.torsions.first[hinge], model.torsions.second[hinge]
    point = new_point(contacts, key, first, second, source, axis, gap)
    mobility = dot(axis, turn_response(model, contacts, first, axis)) + dot(
        axis, turn_response(model, contacts, second, axis)
    )
    points.normal_yield[point], points.normal_mass[point] = mobility, 1 / mobility if mobility > 0 else 0.0
    points.swing[point] = points.curve[point] = points.restitution[point] = 0.0
    points.friction[point], points.slop[point] = torque, LIMIT_SLOP
