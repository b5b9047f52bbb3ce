"""Warns when a fixed-step solver is past its stability limit, and finds a step that is not.

The scene's stiffest and most damped motions are measured at its start. Each solver then runs one step of a
single oscillator with those rates, so the limit is that of the real method, pymunk's included.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.document.load import parse_scene
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import bare_frames
from sandbox.physics.preparation import nudge, obey_joints
from sandbox.physics.state import State, copy_state, view_state
from sandbox.scene.source import Source
from sandbox.solvers.lineup import make_solver, methods, split
from sandbox.solvers.methods import Backward, Controlled
from sandbox.world.build import Build, Setup
from sandbox.world.settings import UserMethod

TOLERATED_GROWTH = 2.0  # of an amplitude, over the whole run
KRYLOV_VECTORS = 24
_MOTIONS: WeakKeyDictionary[State, list[tuple[float, float]]] = WeakKeyDictionary()  # by starting state

# Two copies, one started displaced and one moving, give the two columns of a step's matrix.
_OSCILLATORS = """
params = { k = 0, c = 0 }
world = { gravity = [0, 0], collisions = false }
run = { dt = 1 }
ball = { repeat = 2, name = "mass{i}", position = ["1 + 0.001*(1 - i)", 0], velocity = ["0.001*i", 0] }
spring = { repeat = 2, between = [[0, 0], "mass{i}"], length = 1, stiffness = "k", damping = "c" }
"""


def stability_notices(build: Build, names: list[str]) -> list[str]:
    known = methods(build)
    exposed = [name for name in names if not isinstance(known.get(split(build, name)[0]), Controlled | Backward)]
    if not exposed or not len(build.world.moving):
        return []
    notices = []
    for name in exposed:
        method, dt = split(build, name)
        own = tuple(spec for spec in build.world.settings.methods if spec.name == method)
        limit = min((_limit(method, own, dt, build.duration, *motion) for motion in _motions(build)), default=dt)
        if limit < dt:
            digit = 10 ** math.floor(math.log10(limit / 2))
            notices.append(
                tr(
                    "{name} is past its stability limit of {limit:.4g} s: at a step of {dt:.4g} s the fastest "
                    "motion will grow. {method}@{floor:.1g} would work.",
                    name=name,
                    limit=limit,
                    dt=dt,
                    method=method,
                    floor=math.floor(limit / 2 / digit) * digit,
                )
            )
    return notices


def fastest_rate(build: Build) -> float:
    """1/s: the size of the fastest pole at the start."""
    return max((float(np.abs(np.roots([1, c, k])).max()) for k, c in _motions(build)), default=0.0)


def _motions(build: Build) -> list[tuple[float, float]]:
    if build.start not in _MOTIONS:
        _MOTIONS[build.start] = _fastest_motions(build)
    return _MOTIONS[build.start]


def _limit(
    method: str, own: tuple[UserMethod, ...], dt: float, duration: float, stiffness: float, damping: float
) -> float:
    """The longest step, up to dt, at which ẍ = −stiffness·x − damping·ẋ does not grow."""

    def is_stable(step: float) -> bool:
        growth = _growth(method, own, min(stiffness * step**2, 1e12), min(damping * step, 1e12))
        return growth <= 1 + 1e-9 or math.log(growth) * duration / step <= math.log(TOLERATED_GROWTH)

    if is_stable(dt):
        return dt
    low, high = min(dt, 1 / (math.sqrt(stiffness) + damping)) * 1e-6, dt
    while high > low * 1.00005:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if is_stable(middle) else (low, middle)
    return high


@lru_cache(maxsize=256)
def _growth(method: str, own: tuple[UserMethod, ...], stiffness: float, damping: float) -> float:
    """By how much a step of length 1 multiplies the amplitude."""
    test = Build(Setup(parse_scene(Source("oscillators", _OSCILLATORS), ""), {"k": stiffness, "c": damping}))
    test.world.settings = replace(test.world.settings, methods=own)
    frames = make_solver(test, method).advance(np.ones(1))
    if not len(frames):
        return math.inf
    state = view_state(test.model, frames.states[0])
    return float(np.abs(np.linalg.eigvals([state.position[1:, 0] - 1, state.motion[1:, 0]])).max() / 0.001)


def _fastest_motions(build: Build) -> list[tuple[float, float]]:
    """(stiffness, damping), both per unit mass, of the stiffest motion and of the most damped."""
    model, start = build.model, build.start
    count = len(model.bodies)
    masses = np.concatenate([model.bodies.mass, model.bodies.inertia.mean(axis=1), np.zeros(model.controllers)])
    weights = np.sqrt(masses)[:, None] * (model.bodies.inverse_mass > 0)
    unweights = np.divide(1, weights, out=np.zeros_like(weights), where=weights > 0)
    program, state = build.program(["ground.ax"]), copy_state(model, start)
    frames = bare_frames(state.values[None])

    def acceleration(shift: Floats, as_velocity: bool) -> Floats:
        state.values[:] = start.values
        if as_velocity:
            state.motion[:] += shift / build.dt
        else:
            nudge(model, state, shift)
        build.observe(program, frames)
        return build.work.acceleration.copy()

    def allowed(vector: Floats) -> Floats:
        state.values[:] = start.values
        state.motion[:] = vector * unweights
        if len(model.rows):
            obey_joints(model, state, build.work, False)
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
    motions = [(0.0, controller.fastest) for controller in build.world.controllers.values() if controller.fastest]
    for extreme in (stiffness,) if model.conservative else (stiffness, damping):
        shape = _leading_vector(extreme, seed)
        rates = np.array([np.vdot(shape, stiffness(shape)), np.vdot(shape, damping(shape)) * (not model.conservative)])
        if np.isfinite(rates).all() and rates.max() > 0:
            # Rounded, so that after an edit that leaves them be, their growth is already known.
            motions.append((float(f"{max(rates[0], 0):.5g}"), float(f"{max(rates[1], 0):.5g}")))
    return motions


def _leading_vector(operator: Callable[[Floats], Floats], seed: Floats) -> Floats:
    """The unit vector of the operator's greatest eigenvalue, by Rayleigh-Ritz on a Krylov space."""
    basis, projected = np.empty((KRYLOV_VECTORS, seed.size)), np.zeros((KRYLOV_VECTORS, KRYLOV_VECTORS))
    vector, before, count = seed.ravel(), 0.0, 0
    while count < KRYLOV_VECTORS and (length := np.linalg.norm(vector)) > 1e-5 * before:
        basis[count], projected[count, count - 1] = vector / length, length if count else 0.0
        image, count = operator(basis[count].reshape(seed.shape)).ravel(), count + 1
        projected[:count, count - 1], before = basis[:count] @ image, float(np.linalg.norm(image))
        vector = image - projected[:count, count - 1] @ basis[:count]
    if not count or not np.isfinite(projected := projected[:count, :count]).all():
        return np.zeros_like(seed)
    return (np.linalg.eigh(projected + projected.T)[1][:, -1] @ basis[:count]).reshape(seed.shape)
