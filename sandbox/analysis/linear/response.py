"""How a linear system answers a sine and a step, and the margins of a loop."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import expm, matrix_balance

from sandbox.analysis.linear.roots import Roots, verdict
from sandbox.analysis.linear.system import System
from sandbox.language import tr
from sandbox.physics.bundle import Floats

SETTLED = 0.02
STEP_SAMPLES = 20_000


def bode(system: System, frequencies: Floats) -> tuple[Floats, Floats]:
    """The gain, and a continuous phase in degrees. An undamped root acts as one with a trace of damping."""
    zeros, gain = system.zeros_and_gain
    at = np.append(0.0, frequencies)[:, None] + 1e-300
    size, phase = np.full(len(at), np.log(abs(gain) or 1e-300)), np.full(len(at), np.pi * (gain < 0))
    for roots, sign in ((zeros, 1), (system.poles, -1)):
        angles = np.arctan2(at - roots.imag, np.abs(roots.real))
        phase += sign * np.where(roots.real > 0, np.pi - angles, angles).sum(axis=1)
        size += sign * np.log(np.maximum(np.abs(1j * at - roots), 1e-300)).sum(axis=1)
    integrators = np.count_nonzero(system.poles == 0) - np.count_nonzero(zeros == 0)
    turns = np.ceil((phase[0] + integrators * np.pi / 2) / (2 * np.pi) - 1e-6)  # it starts at 0° or −180°, less those
    return np.exp(np.minimum(size[1:], 700)), np.degrees(phase[1:] - 2 * np.pi * turns)


def frequencies_of(system: System, count: int = 400, beyond: float = 6.0) -> Floats:
    """A sweep past every pole and zero, which lingers at each sharp one."""
    roots: Roots = np.concatenate([system.poles, system.zeros_and_gain[0]])
    rates = np.abs(roots[roots != 0]) if roots.any() else np.ones(1)
    sharp = roots[roots.imag > 0]
    nearby = sharp.imag[:, None] + np.maximum(np.abs(sharp.real), 1e-3 * sharp.imag)[:, None] * np.linspace(-3, 3, 24)
    low, high = rates.min() / beyond, rates.max() * beyond
    return np.unique(np.clip(np.append(np.geomspace(low, high, count), nearby), low, high))


@dataclass(frozen=True)
class Step:
    times: Floats
    values: Floats
    summary: str
    final: float | None = None
    overshoot: float | None = None  # per cent
    settling: float | None = None  # s


def step_response(system: System, all_poles: Roots) -> Step:
    """`all_poles` are the scene's: a motion that the output does not show can still be unstable."""
    a, (scales, _) = matrix_balance(system.A, permute=False, separate=True)
    b, c, direct = system.B[:, 0] / scales, system.C[0] * scales, system.D[0, 0]
    poles, (zeros, gain) = system.poles, system.zeros_and_gain
    rates = np.abs(poles[poles != 0]) if poles.any() else np.ones(1)
    state = verdict(poles) if verdict(all_poles) != "unstable" else "unstable"
    span = 30 / rates.min()
    if verdict(poles) != "marginal" and len(poles):
        span = min(4 / poles.real.max(), 3 * span) if verdict(poles) == "unstable" else -7 / poles.real.max()
    if verdict(all_poles) == "unstable":  # beyond this, rounding would bring out a motion that is hidden
        span = min(span, 20 / all_poles.real.max())

    def simulate(until: float) -> tuple[Floats, Floats]:
        advance = expm(np.block([[a, b[:, None]], [np.zeros((1, len(a) + 1))]]) * until / STEP_SAMPLES)
        states = np.eye(len(a) + 1)[-1:]
        while len(states) <= STEP_SAMPLES:
            states, advance = np.vstack([states, states @ advance.T]), advance @ advance
        return np.linspace(0, until, STEP_SAMPLES + 1), states[: STEP_SAMPLES + 1] @ np.append(c, direct)

    times, values = simulate(span)
    if state != "stable":
        return Step(times, values, tr("Unstable.") if state == "unstable" else tr("Never settles."))
    final = 0.0 if (zeros == 0).any() else gain * float(np.exp(np.log(-zeros).sum() - np.log(-poles).sum()).real)
    for _ in range(2):  # the second pass looks closely at the part that matters
        outside = np.flatnonzero(np.abs(values - final) > SETTLED * (abs(final) or np.abs(values).max()))
        settling = float(times[min(outside[-1] + 1, STEP_SAMPLES)]) if len(outside) else 0.0
        times, values = simulate(2 * settling or span)
    if not final:
        return Step(
            times,
            values,
            tr("Returns to 0, within 2 % of its peak after {settling:.3g} s.", settling=settling),
            0.0,
            None,
            settling,
        )
    overshoot = max(100 * float((values / final).max() - 1), 0.0)
    summary = tr(
        "Settles at {final:.4g} with {overshoot:.3g} % overshoot, within 2 % after {settling:.3g} s.",
        final=final,
        overshoot=overshoot,
        settling=settling,
    )
    return Step(times, values, summary, final, overshoot, settling)


@dataclass(frozen=True)
class Margins:
    """The nearest of each kind, with its frequency in rad/s; None where the loop never crosses."""

    at: str  # the drive where the loop is cut
    gain: tuple[float, float] | None  # dB; negative where the gain may fall by that much
    phase: tuple[float, float] | None  # degrees

    def __str__(self) -> str:
        gain = (
            tr("unlimited")
            if self.gain is None
            else tr("{size:.3g} dB at {frequency:.4g} rad/s", size=self.gain[0], frequency=self.gain[1])
        )
        phase = (
            tr("unlimited")
            if self.phase is None
            else tr("{size:.3g}° at {frequency:.4g} rad/s", size=self.phase[0], frequency=self.phase[1])
        )
        return tr("Loop cut at {at}: gain margin {gain}, phase margin {phase}.", at=self.at, gain=gain, phase=phase)


def margins(loop: System) -> Margins:
    frequencies = frequencies_of(loop, 4000, beyond=1e3)
    if not (loop.poles == 0).any():
        frequencies = np.append(0.0, frequencies)

    def crossings(side: int) -> Floats:
        def level(at: Floats) -> Floats:
            gain, phase = bode(loop, at)
            return np.floor((phase + 180) / 360) if side else gain > 1

        before = np.flatnonzero(np.diff(level(frequencies)))
        low, high = frequencies[before], frequencies[before + 1]
        for _ in range(40):
            same = level(middle := (low + high) / 2) == level(low)
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        return high

    reversed_at_rest = frequencies[0] == 0 and np.cos(np.radians(bode(loop, frequencies[:1])[1][0])) < -0.999
    reversing, unity = np.append(crossings(1), [0.0] * int(reversed_at_rest)), crossings(0)
    gains = [
        (-20 * np.log10(gain), at)
        for gain, at in zip(bode(loop, reversing)[0], reversing, strict=True)
        if 1e-8 < gain < 1e8
    ]
    phases = [(phase % 360 - 180, at) for phase, at in zip(bode(loop, unity)[1], unity, strict=True)]
    gain, phase = (min(found, key=lambda pair: abs(pair[0]), default=None) for found in (gains, phases))
    return Margins(loop.input, gain, phase)
