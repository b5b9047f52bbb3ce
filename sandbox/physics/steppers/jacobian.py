"""How accelerations change with pose and motion, by finite differences, and the linear systems of implicit steps.

A *freedom* is one axis of one slot. With K = ∂a/∂x and C = ∂a/∂v, each system is (1 − g·C − g²·K)·w = r for a
complex g. Freedoms that no acceleration reads together share a colour, and are nudged at once.
"""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from sandbox.physics.bundle import Bundle, Floats, Indices, Ints, Matrix, Triples
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.internals.bundles import Layout, flat
from sandbox.physics.joints.linear import eliminate, is_delicate, linearise, solve
from sandbox.physics.joints.projection import has_joints, settle
from sandbox.physics.model import Model, Sparsity
from sandbox.physics.rigid import displace, get_orientation, normalise_orientations
from sandbox.physics.state import ANGLE, State
from sandbox.physics.steppers.runge_kutta import find_slope
from sandbox.physics.vectors import add_scaled, assign, clear, compose, get, invert, largest, put
from sandbox.physics.workspace import Workspace

Complexes = Annotated[NDArray[Any], Layout("complex128")]
ComplexMatrix = Annotated[NDArray[Any], Layout("complex128", (-1,))]
BY_POSE, BY_MOTION = range(2)
NUDGE = 2.0**-28  # of the scene's size: rounding and the curvature of a short link then spoil about as much


class Jacobian(Bundle):
    freedoms: Indices  # their places in the flattened motion, in the order of elimination
    colours: Ints  # by freedom
    entries: Triples  # (row, column, place among the factors), by the colour of the column
    colour_start: Indices
    sparsity: Sparsity  # of the factors
    values: Matrix  # K and C, by entry
    factors: ComplexMatrix  # a row for each g
    scatter: ComplexMatrix  # scratch, as are the rest
    unknowns: ComplexMatrix
    nudged: State
    change: State


@kernel
def slope_at(model: Model, state: State, work: Workspace, slope: State) -> bool:
    """For a state that arithmetic has made. Returns whether its joints could be closed."""
    normalise_orientations(model, state)
    if has_joints(model) and not is_delicate(work.anchor):
        linearise(model, state, work, work.current)
    elif has_joints(model) and not settle(model, state, work):
        return False
    find_slope(model, state, work, work.current, slope.integrated, True)
    return True


@kernel
def differentiate(jacobian: Jacobian, model: Model, state: State, work: Workspace, slope: Floats, pace: float) -> None:
    """`slope` is that at `state`. Velocities are nudged by as much as poses are, times the rate `pace`."""
    nudged, change = jacobian.nudged, jacobian.change
    reach = NUDGE * max(model.size, 1e-3 * largest(state.position))
    for colour in range(len(jacobian.colour_start) - 1):
        for part in range(2):
            scale = 1.0 if part == BY_POSE else max(pace, largest(state.motion) / model.size)
            clear(change.motion)
            for freedom in range(len(jacobian.freedoms)):
                if jacobian.colours[freedom] == colour:
                    flat(change.motion)[jacobian.freedoms[freedom]] = scale * _nudge(jacobian, freedom, reach)
            assign(nudged.values, state.values)
            if part == BY_POSE:
                displace(model, nudged, change.motion, 1.0)
            else:
                add_scaled(nudged.motion, change.motion, 1.0)
            slope_at(model, nudged, work, change)
            add_scaled(change.integrated, slope, -1.0)
            for entry in range(jacobian.colour_start[colour], jacobian.colour_start[colour + 1]):
                answer = flat(change.motion)[jacobian.freedoms[jacobian.entries[entry, 0]]]
                jacobian.values[part, entry] = answer / (scale * _nudge(jacobian, jacobian.entries[entry, 1], reach))


@inline
def _nudge(jacobian: Jacobian, freedom: int, reach: float) -> float:
    return reach if jacobian.freedoms[freedom] < jacobian.nudged.position.size else NUDGE


@kernel
def fastest_rate(jacobian: Jacobian) -> float:
    """Roughly, in 1/s."""
    return max(math.sqrt(largest(jacobian.values[BY_POSE])), largest(jacobian.values[BY_MOTION]))


@kernel
def factorise(jacobian: Jacobian, system: int, g: complex) -> None:
    factors, values = jacobian.factors[system], jacobian.values
    for place in range(len(factors)):
        factors[place] = 0.0
    for entry in range(len(jacobian.entries)):
        factors[jacobian.entries[entry, 2]] = -g * (values[BY_MOTION, entry] + g * values[BY_POSE, entry])
    for row in range(len(jacobian.freedoms)):
        pivot = eliminate(jacobian.sparsity, factors, jacobian.scatter[0], jacobian.scatter[1], row, 1 + factors[row])
        factors[row] = pivot.conjugate() * (1 / (pivot.real**2 + pivot.imag**2))


@kernel
def resolve(
    jacobian: Jacobian, system: int, g: complex, model: Model, at: State, real: State, imaginary: State
) -> None:
    """Turns a change of the slope of the whole state, r, into the w for which w − g·(∂slope/∂state)·w = r."""
    freedoms, unknowns, shift = jacobian.freedoms, jacobian.unknowns[0], jacobian.unknowns[1]
    first, second = jacobian.nudged.motion, jacobian.change.motion
    _as_motion(model, at, real, first)
    _as_motion(model, at, imaginary, second)
    for freedom in range(len(freedoms)):
        place = freedoms[freedom]
        shift[freedom] = g * complex(flat(first)[place], flat(second)[place])
        unknowns[freedom] = complex(flat(real.motion)[place], flat(imaginary.motion)[place])
    for entry in range(len(jacobian.entries)):
        value, moved = jacobian.values[BY_POSE, entry], shift[jacobian.entries[entry, 1]]
        unknowns[jacobian.entries[entry, 0]] += complex(value * moved.real, value * moved.imag)
    solve(jacobian.sparsity, jacobian.factors[system], unknowns)
    for freedom in range(len(freedoms)):
        flat(real.motion)[freedoms[freedom]] = unknowns[freedom].real
        flat(imaginary.motion)[freedoms[freedom]] = unknowns[freedom].imag
    _add_to_pose(model, at, real.motion, g.real, real)
    _add_to_pose(model, at, imaginary.motion, -g.imag, real)
    _add_to_pose(model, at, real.motion, g.imag, imaginary)
    _add_to_pose(model, at, imaginary.motion, g.real, imaginary)


@kernel
def _as_motion(model: Model, at: State, slope: State, motion: Matrix) -> None:
    """The motion that changes the pose as `slope` does."""
    clear(motion[len(at.position) :])
    assign(motion[: len(at.position)], slope.position)
    for rotor in range(len(at.orientation)):
        if model.planar:
            motion[len(at.position) + rotor, 2] = slope.orientation[rotor, ANGLE]
        else:
            _, x, y, z = compose(get_orientation(slope, rotor), invert(get_orientation(at, rotor)))
            put(motion, len(at.position) + rotor, (2 * x, 2 * y, 2 * z))


@kernel
def _add_to_pose(model: Model, at: State, motion: Matrix, factor: float, slope: State) -> None:
    add_scaled(slope.position, motion, factor)
    for rotor in range(len(at.orientation)):
        x, y, z = get(motion, len(at.position) + rotor)
        if model.planar:
            slope.orientation[rotor, ANGLE] += factor * z
        else:
            rate = compose((0.0, x, y, z), get_orientation(at, rotor))
            for part in range(4):
                slope.orientation[rotor, part] += factor / 2 * rate[part]
