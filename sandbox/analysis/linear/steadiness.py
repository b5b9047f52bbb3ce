"""Whether a linear model may be taken at a pose: the solver must agree, and what holds there must go on holding."""

import numpy as np

from sandbox.analysis.linear.equilibrium import closed, is_balanced
from sandbox.analysis.linear.model import LinearModel
from sandbox.analysis.linear.slopes import Change
from sandbox.analysis.linear.statics import Statics, constrained
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.mechanism.regime import TOUCHING
from sandbox.formula.laws import Limits
from sandbox.formula.leaves import reads
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.physics.state import ANGLE, State, copy_state
from sandbox.world.overlaps import starting_overlaps

NEARBY = 1e-6  # of the scene's size, or radians
AGREEING = 1e-6


def spinning(model: LinearModel) -> LinearModel | None:
    """The same pose with the bodies' starting spins, if they go on so for ever."""
    statics, start, bodies = model.statics, model.statics.build.start, len(model.state.position)
    state, rotors = copy_state(statics.model, model.state), np.s_[bodies : bodies + len(model.state.orientation)]
    turned = composed(state.orientation[:, :ANGLE], inverted(start.orientation[:, :ANGLE]))
    state.motion[rotors] = rotated(turned, start.motion[rotors])
    state.motion.flat[statics.given_axes] = 0
    if not (spin := state.motion.ravel()[statics.axes]).any() and not state.motion.any():
        return None
    later = statics.shifted(state, spin / (np.abs(spin).max() or 1))
    if not all(_is_steady(statics, each) for each in (state, later)):
        return None
    now, then = LinearModel(statics, state), LinearModel(statics, later)
    slopes, basis = statics.slopes(state, now.multipliers, statics.rates), now.basis
    drift = slopes[Change.POSE] @ basis + slopes[Change.MOTION] @ (now.precession @ basis)
    alike = now.names == then.names and all(
        np.abs(a - b).max() <= AGREEING * np.abs(a).max() for a, b in zip(now.matrices, then.matrices, strict=True)
    )
    if not alike or np.abs(drift).max(initial=0) > AGREEING * np.abs(spin).max() * statics.model.size:
        raise OutOfReachError(
            tr("a body spins on a surface or about an axis of no symmetry, so no constant model fits")
        )
    return now


def _is_steady(statics: Statics, state: State) -> bool:
    speed = np.abs(state.motion).max() * statics.model.size
    slipping = np.abs(statics.rates.values(statics.moment(state))).max(initial=0) > 1e-9 * speed
    apart = np.abs(statics.joints(state)[1]).max(initial=0) > 1e-9 * statics.model.size
    return not (slipping or apart) and is_balanced(statics, state)


def vouch_for(model: LinearModel) -> None:
    statics, state = model.statics, model.state
    regime, world, moment = statics.regime, statics.build.world, statics.moment(state, model.multipliers)
    rates = np.append(np.abs(statics.rates.values(moment)), 0) > 1e-9 * (1 + np.abs(state.motion).max())
    for term, law in ((each, law) for each in regime.terms for law in each.laws if law in statics.rows):
        if (driven := rates[statics.rows[law]]).any() and "time" not in reads(law.rate):
            raise OutOfReachError(
                tr("it has no equilibrium, as {name} keeps it moving", name=regime.name(term, int(driven.argmax())))
            )
    for term, copies, bound in regime.bounds:
        limit, *forces = moment.values([bound.limit, *bound.forces], len(term))
        if (broken := copies & (np.linalg.norm([0 * limit, *forces], axis=0) >= limit)).any():
            happening = bound.otherwise.format(regime.name(term, int(broken.argmax())))
            raise OutOfReachError(
                tr("it has no equilibrium in which it stays as it starts, as {happening}", happening=happening)
            )
    for term, law in ((each, law) for each in regime.terms for law in each.of_kind(Limits)):
        if (passed := moment.values([law.gap], len(term))[0] < -TOUCHING * world.size).any():
            raise OutOfReachError(
                tr("{name} would act at rest, but does not at first", name=regime.name(term, int(passed.argmax())))
            )
    if pairs := starting_overlaps(statics.model, state):
        first, second = world.names_in(world.bodies[sorted(pairs[0])])
        raise OutOfReachError(tr("on its way to rest, {second} would run into {first}", second=second, first=first))
    if not (regime.bounds and (world.given_motions or rates.any())):  # the solver would first set those going
        _compare(model)


def _compare(model: LinearModel) -> None:
    """With the solver's own accelerations, there and nearby."""
    statics = model.statics
    way = model.basis[:, : model.size] @ np.random.default_rng(0).uniform(0.5, 1, model.size)
    nearby = statics.shifted(model.state, way * NEARBY / np.abs(way / statics.scales).max(initial=1e-300))
    for state in (model.state, closed(statics, nearby) or model.state):
        mass, forces = statics.mass(state, exact=True), statics.forces(state)
        found, expected = _accelerations(statics, state), np.zeros(state.motion.size)
        biases = statics.biases.values(statics.moment(state))
        biases += statics.joints(state, statics.given_axes)[0] @ found[statics.given_axes]
        expected[statics.axes] = constrained(mass, statics.joints(state)[0])(forces, biases)[0]
        sliding = statics.axes[statics.slides]
        applied = np.abs(forces / mass.diagonal())[statics.slides].max(initial=0)
        scale = max(applied, np.abs(found[sliding]).max(), statics.regime.acceleration)
        if not np.abs(found - expected)[sliding].max() <= AGREEING * scale:
            raise OutOfReachError(tr("the solver does not confirm its equilibrium"))


def _accelerations(statics: Statics, state: State) -> Floats:
    """The solver's, by axis."""
    rotor, bodies = statics.model.bodies.rotor, np.arange(len(state.position))
    found, table = np.zeros_like(state.motion), statics.regime.accelerations(state, bodies)
    found[bodies], found[len(bodies) + rotor[rotor >= 0]] = table[:, :3], table[rotor >= 0, 3:]
    return found.ravel()
