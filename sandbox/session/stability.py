"""Warns when a fixed-step solver is past its stability limit, and finds a step that is not.

The scene's stiffest and most damped motions are measured at its start. Each solver then runs one step of a
single oscillator with those rates, so the limit is that of the real method, pymunk's included.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.frames import bare_frames
from sandbox.physics.preparation import nudge, obey_joints
from sandbox.physics.state import copy_state, view_state
from sandbox.scene.load import parse_scene
from sandbox.scene.source import Source
from sandbox.session.build import Build, Setup
from sandbox.session.lineup import make_solver, methods, split
from sandbox.solvers.methods import Backward, Controlled

TOLERATED_GROWTH = 2.0  # of an amplitude, over the whole run
KRYLOV_VECTORS = 24

_OSCILLATOR = """
params = { k = 0, c = 0, x = 0, v = 0 }
world = { gravity = [0, 0] }
run = { dt = 1 }
ball = { name = "mass", position = ["1 + x", 0], velocity = ["v", 0] }
spring = { between = [[0, 0], "mass"], length = 1, stiffness = "k", damping = "c" }
"""


def stability_notices(build: Build, names: list[str]) -> list[str]:
    known = methods(build)
    exposed = [name for name in names if not isinstance(known.get(split(build, name)[0]), Controlled | Backward)]
    motions = _fastest_motions(build) if exposed and len(build.world.moving) else []
    notices = []
    for name in exposed if motions else ():
        method, dt = split(build, name)
        limit = min(_limit(build, method, dt, *motion) for motion in motions)
        if limit < dt:
            digit = 10 ** math.floor(math.log10(limit / 2))
            notices.append(
                f"{name} is past its stability limit of {limit:.4g} s: at a step of {dt:.4g} s the fastest motion "
                f"will grow. {method}@{math.floor(limit / 2 / digit) * digit:.1g} would work."
            )
    return notices


def _limit(build: Build, method: str, dt: float, stiffness: float, damping: float) -> float:
    """The longest step, up to dt, at which ẍ = −stiffness·x − damping·ẋ does not grow."""
    file = parse_scene(Source("oscillator", _OSCILLATOR), "oscillator")
    own_methods = [spec for spec in build.world.settings.methods if spec.name == method]

    def is_stable(step: float) -> bool:
        columns = []
        for start in ("x", "v"):
            test = Build(
                Setup(file, {"k": min(stiffness * step**2, 1e12), "c": min(damping * step, 1e12), start: 1e-3})
            )
            test.world = replace(test.world, settings=replace(test.world.settings, methods=tuple(own_methods)))
            frames = make_solver(test, method).advance(np.ones(1))
            if not len(frames):
                return False
            state = view_state(test.model, frames.states[0])
            columns.append([state.position[1, 0] - 1, state.motion[1, 0]])
        growth = np.abs(np.linalg.eigvals(columns)).max() / 1e-3
        return bool(growth <= 1 + 1e-9 or math.log(growth) * build.duration / step <= math.log(TOLERATED_GROWTH))

    if is_stable(dt):
        return dt
    low, high = min(dt, 1 / (math.sqrt(stiffness) + damping)) * 1e-6, dt
    while high > low * 1.00005:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if is_stable(middle) else (low, middle)
    return high


def _fastest_motions(build: Build) -> list[tuple[float, float]]:
    """(stiffness, damping), both per unit mass, of the stiffest motion and of the most damped."""
    model, start = build.model, build.start
    count = len(model.bodies)
    weights = np.sqrt(np.concatenate([model.bodies.mass, model.bodies.inertia.mean(axis=1)]))[:, None] * (
        model.bodies.mobility > 0
    )
    unweights = np.divide(1, weights, out=np.zeros_like(weights), where=weights > 0)
    program = build.program(["ground.ax"])

    def acceleration(shift: Floats, as_velocity: bool) -> Floats:
        state = copy_state(model, start)
        if as_velocity:
            state.motion[:] += shift / build.dt
        else:
            nudge(model, state, shift)
        build.observe(program, bare_frames(state.values[None]))
        return build.work.acceleration.copy()

    def allowed(vector: Floats) -> Floats:
        state = copy_state(model, start)
        state.motion[:] = vector * unweights
        if len(model.rows):
            obey_joints(model, state, build.work)
        return state.motion * weights

    at_start = acceleration(np.zeros_like(weights), False)

    def operator(as_velocity: bool) -> Callable[[Floats], Floats]:
        def apply(vector: Floats) -> Floats:
            shift = allowed(vector) * unweights
            reach = max(np.abs(shift[:count]).max() / model.size, np.abs(shift[count:]).max(initial=0), 1e-300)
            change = (at_start - acceleration(shift * (1e-7 / reach), as_velocity)) * (reach / 1e-7)
            return allowed(change * weights) * (build.dt if as_velocity else 1.0)

        return apply

    stiffness, damping = operator(False), operator(True)
    seed = allowed(np.random.default_rng(0).standard_normal(weights.shape))
    motions = []
    for extreme in (stiffness,) if model.conservative else (stiffness, damping):
        shape = _leading_vector(extreme, seed)
        rates = np.array([np.vdot(shape, stiffness(shape)), np.vdot(shape, damping(shape)) * (not model.conservative)])
        if np.isfinite(rates).all() and rates.max() > 0:
            motions.append((max(float(rates[0]), 0.0), max(float(rates[1]), 0.0)))
    return motions


def _leading_vector(operator: Callable[[Floats], Floats], seed: Floats) -> Floats:
    """The unit vector of the operator's greatest eigenvalue, by Rayleigh-Ritz on a Krylov space."""
    basis, images, vector = np.empty((0, seed.size)), [], seed.ravel()
    for _ in range(KRYLOV_VECTORS):
        before = np.linalg.norm(vector)
        vector = vector - basis.T @ (basis @ vector)
        if not np.linalg.norm(vector) > 1e-5 * before:
            break
        basis = np.vstack([basis, vector / np.linalg.norm(vector)])
        images.append(vector := operator(basis[-1].reshape(seed.shape)).ravel())
    if not images or not np.isfinite(images).all():
        return np.zeros_like(seed)
    projected = basis @ np.transpose(images)
    return (np.linalg.eigh(projected + projected.T)[1][:, -1] @ basis).reshape(seed.shape)
