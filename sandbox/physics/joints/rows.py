"""The three scalar equations that every joint is made of. With d = Σ weight·(point of an end):

DISTANCE  g = |d| − length      a rod
OFFSET    g = n·d               n is `along`, carried by `frame`: a pin, a rail, a bob on a rod
SQUARE    g = a·b               a is `along` on the first body, b is `across` on the second

Each gives its value g, its Jacobian J (ġ = J·motion) and its bias (g̈ = J·acceleration + bias).
"""

from sandbox.physics.bundle import Floats, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import DISTANCE, SQUARE, Ends, Model
from sandbox.physics.rigid import locate_end, spin_of, turn_of
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, cross, dot, get, norm, put, rotate, scale, subtract


@inline
def _carried(model: Model, state: State, body: int, own: Vector) -> tuple[Vector, Vector, Vector]:
    """A vector fixed in a body, its rate, and the part of its acceleration that is due to spin."""
    vector, spin = rotate(turn_of(model, state, body), own), spin_of(model, state, body)
    rate = cross(spin, vector)
    return vector, rate, cross(spin, rate)


@inline
def _fixed_point(state: State, ends: Ends, end: int) -> Vector:
    return add(get(state.position, ends.body[end]), get(ends.arm, end))


@kernel
def evaluate_rows(model: Model, state: State, gap: Floats, jacobian: Vectors) -> None:
    rows, ends = model.rows, model.joints.ends
    for row in range(len(gap)):
        if rows.plain[row]:
            span = subtract(_fixed_point(state, ends, rows.ends[row, 1]), _fixed_point(state, ends, rows.ends[row, 0]))
            length, first = norm(span), model.sparsity.entry_start[row]
            gap[row] = length - rows.length[row]
            put(jacobian, first, scale(span, -1 / length))
            put(jacobian, first + 1, scale(span, 1 / length))
            continue
        kind, count = rows.kind[row], 2 if rows.weights[row, 2] == 0 else 3
        span = normal = frame_torque = ZERO
        for part in range(count):
            span = add(span, scale(locate_end(model, state, ends, rows.ends[row, part])[1], rows.weights[row, part]))
        if kind == DISTANCE:
            length = norm(span)
            gap[row], normal = length - rows.length[row], scale(span, 1 / length)
        else:
            along = rotate(turn_of(model, state, rows.frame[row]), get(rows.along, row))
            if kind == SQUARE:
                span = rotate(turn_of(model, state, ends.body[rows.ends[row, 1]]), get(rows.across, row))
            else:
                normal = along
            gap[row], frame_torque = dot(along, span), cross(along, span)
        entry = int(model.sparsity.entry_start[row])
        for part in range(count):
            end = rows.ends[row, part]
            force = scale(normal, rows.weights[row, part])
            put(jacobian, entry, force)
            entry += 1
            if model.bodies.rotor[ends.body[end]] >= 0:
                torque = cross(locate_end(model, state, ends, end)[0], force)
                if ends.body[end] == rows.frame[row]:
                    torque = add(torque, frame_torque)
                elif kind == SQUARE:
                    torque = scale(frame_torque, -1.0)
                put(jacobian, entry, torque)
                entry += 1


@kernel
def evaluate_bias(model: Model, state: State, bias: Floats) -> None:
    rows, ends = model.rows, model.joints.ends
    for row in range(len(bias)):
        span = rate = swing = ZERO
        if rows.kind[row] == SQUARE:
            span, rate, swing = _carried(model, state, ends.body[rows.ends[row, 1]], get(rows.across, row))
        else:
            for part in range(2 if rows.weights[row, 2] == 0 else 3):
                end, weight = rows.ends[row, part], rows.weights[row, part]
                arm, point, velocity = locate_end(model, state, ends, end)
                spin = spin_of(model, state, ends.body[end])
                span, rate = add(span, scale(point, weight)), add(rate, scale(velocity, weight))
                swing = add(swing, scale(cross(spin, cross(spin, arm)), weight))
        if rows.kind[row] == DISTANCE:
            squared = dot(span, span)
            bias[row] = (dot(span, swing) + dot(rate, rate) - dot(span, rate) ** 2 / squared) / norm(span)
        else:
            along, along_rate, along_swing = _carried(model, state, rows.frame[row], get(rows.along, row))
            bias[row] = dot(along, swing) + 2 * dot(along_rate, rate) + dot(along_swing, span)
