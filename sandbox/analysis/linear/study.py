"""The linear analysis of a scene, from finding its equilibrium to the figures that are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sandbox.analysis.linear.equilibrium import closed, is_balanced, settled
from sandbox.analysis.linear.inputs import Input, input_named, system_of, usual_output
from sandbox.analysis.linear.model import LOWEST_MODES, LinearModel
from sandbox.analysis.linear.modes import Mode
from sandbox.analysis.linear.response import Margins, Step, margins, step_response
from sandbox.analysis.linear.roots import Roots, explain_stability, verdict
from sandbox.analysis.linear.statics import Statics
from sandbox.analysis.linear.steadiness import spinning, vouch_for
from sandbox.analysis.linear.system import System
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.mechanism.regime import Regime
from sandbox.errors import SceneError
from sandbox.formula.leaves import reads
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.preparation import energies, obey_joints
from sandbox.physics.state import FREQUENCY, INPUT, MUTE, State
from sandbox.world.build import Build
from sandbox.world.units import unit_of

Names = str | Sequence[str] | None

SMALL = 0.04  # of the scene's size, or 4 times as many radians: a motion that is plain to see and still linear

# NumPy and SciPy each bring a pool of threads. At these sizes the two mostly wait on each other.
_ONE_THREAD = ThreadpoolController().wrap(limits=1, user_api="blas")


class NoLinearModelError(SceneError):
    """The scene has no equilibrium, or none that a linear model fits."""


@dataclass(frozen=True)
class Response:
    system: System
    units: tuple[str, str]  # of the input and the output
    step: Step

    @property
    def gain_unit(self) -> str:
        source, output = self.units
        return (
            ""
            if source == output or not (source and output)
            else f"{output}/{source if source.isalpha() else f'({source})'}"
        )


@dataclass(frozen=True)
class Findings:
    """Plain data, which can come back from another process."""

    equilibrium: str
    coordinates: list[str]
    units: list[str]
    matrices: tuple[Floats, Floats, Floats] | None  # not for a large scene
    poles: Roots
    modes: list[Mode]
    response: Response | None
    margins: Margins | None
    notices: list[str]

    @property
    def verdict(self) -> str:
        return verdict(self.poles)

    @property
    def stability(self) -> str:
        return explain_stability(self.poles)


class Study:
    @_ONE_THREAD
    def __init__(self, build: Build) -> None:
        self.build = build
        try:
            self.statics = Statics(regime := Regime(build, at_rest=True))
            if not self.statics.mechanical.any():
                raise OutOfReachError(tr("nothing in it can move"))
            at_rest, self.equilibrium = self._find_equilibrium()
            self.model = spinning(at_rest) or at_rest
            vouch_for(self.model)
            if not self.model.size:
                raise OutOfReachError(tr("its joints and contacts let nothing move"))
        except OutOfReachError as error:
            raise NoLinearModelError(tr("This scene has no linear model: {reason}.", reason=error)) from None
        self.notices = list(dict.fromkeys(regime.notices))
        if changes := [
            b.otherwise.format(regime.name(term, int(copies.argmax()))) for term, copies, b in regime.bounds
        ]:
            self.notices.append(
                tr(
                    "This holds until {changes}.",
                    changes=tr(", or ").join(changes[:4]) + tr(", and so on") * (len(changes) > 4),
                )
            )
        if any("limit" in controller.keys for controller in build.world.controllers.values()):
            self.notices.append(tr("This holds while the controller is within its limit."))
        if self.model.truncated:
            self.notices.append(
                tr(
                    "The scene is large, so its {lowest_modes} lowest modes stand for the whole.",
                    lowest_modes=LOWEST_MODES,
                )
            )
        if build.world.controllers:
            self.notices.append(
                tr("M, C, K and the modes are the plant's. The poles and the response include the PID.")
            )
        if self.model is not at_rest:
            self.equilibrium = tr("{equilibrium}, with its steady spin", equilibrium=self.equilibrium)
        elif build.start.motion.ravel()[self.statics.axes].any() or build.world.bodies.spin[build.world.moving].any():
            self.notices.append(tr("Starting velocities are left out: the equilibrium is one of rest."))
        if build.world.given_motions or any("time" in reads(law.rate) for law in regime.held):
            self.notices.append(tr("What the file moves with t is taken to stand still where it starts."))
        if not self.build.model.smooth:
            self.notices.append(
                tr("An expression has a jump; if that lies at the equilibrium, the slopes mean little.")
            )

    @_ONE_THREAD
    def findings(self, source: str | None = None, output: str | None = None, guess: bool = True) -> Findings:
        """With `guess`, a scene that has a drive gets a response even if no input or output is named."""
        model, response = self.model, None
        if source or output or (guess and self.build.world.inputs):
            system, unit = self.system(source, output), self._input(source).unit
            response = Response(
                system, (unit, unit_of(self.build.world, system.output)), step_response(system, model.poles)
            )
        names, units, modes = model.names, model.units, model.modes
        if model.truncated:
            names, units = self.statics.axis_names()
            shapes = (model.basis[: len(names), : model.size] @ mode.shape for mode in modes)
            modes = [
                replace(mode, shape=(shape / np.abs(shape).max()).round(6))
                for mode, shape in zip(modes, shapes, strict=True)
            ]
        matrices, margins = None if model.truncated else model.matrices, self._margins(source)
        return Findings(self.equilibrium, names, units, matrices, model.poles, modes, response, margins, self.notices)

    def system(self, sources: Names, outputs: Names) -> System:
        chosen = [self._input(source) for source in _listed(sources)]
        names = (
            _listed(outputs)
            if outputs
            else list(dict.fromkeys(usual_output(self.build.world, each) for each in chosen))
        )
        try:
            system = system_of(self.model, self.model.state, chosen, {name: self.build.formula(name) for name in names})
        except OutOfReachError as error:
            raise SceneError(tr("this cannot be an output: {error}", error=error)) from None
        for name, row in zip(system.outputs, system.C, strict=True):
            if not np.isfinite(row).all():
                raise SceneError(tr("'{name}' has no slope at the equilibrium, so it cannot be an output", name=name))
        return system

    def in_mode(self, index: int) -> State:
        """The scene as given, displaced in one mode, with the drives that follow the clock switched off."""
        if index >= len(self.model.modes):  # the window's list is of the scene before an edit
            raise SceneError(tr("The scene has changed, and no longer has that mode."))
        vector = np.zeros(len(self.model.states))
        vector[: self.model.size] = self.model.modes[index].shape
        return self._as_given(vector * self._small(vector))

    def shaken(self, source: str | None, frequency: float) -> tuple[State, float]:
        """The scene as given, in its steady motion under a cosine at the input; and that cosine's amplitude."""
        chosen, system = self._input(source), self.system(source, "t")
        motion = np.linalg.solve(1j * frequency * np.eye(len(system.A)) - system.A, system.B[:, 0])
        amplitude = float(f"{min(self._small(motion.real), self._small(motion.imag)):.1g}")
        state = self._as_given(amplitude * motion.real)
        state.orders[chosen.row, :MUTE], state.orders[chosen.row, FREQUENCY] = amplitude * chosen.direction, frequency
        return state, amplitude

    def _small(self, vector: Floats) -> float:
        shift = self.model.basis[:, : self.model.size] @ vector[: self.model.size]
        reach = np.abs(shift / np.where(self.statics.slides, self.build.model.size, 4)).max()
        return float(SMALL / max(reach, 1e-12))

    def _as_given(self, vector: Floats) -> State:
        moved = self.model.displaced(self.model.state, vector)
        state, model, work = closed(self.statics, moved) or moved, self.build.model, self.build.work
        obey_joints(model, state, work, True)
        state.ledger[INPUT] += sum(energies(model, state, work)) - sum(energies(model, self.build.start, work))
        return state

    def _find_equilibrium(self) -> tuple[LinearModel, str]:
        statics = self.statics
        state: State | None = (rest := closed(statics, statics.rest()) or statics.rest())
        if is_balanced(statics, rest):
            return LinearModel(statics, rest), tr("the starting pose, which is an equilibrium")
        found = []
        for syrup in (1e-3, 1.0) if statics.feedback else (1.0,) * 6:
            if state := state and settled(statics, rest if statics.feedback else state, syrup):
                model = LinearModel(statics, state)
                if not model.size or (
                    verdict(model.poles) != "unstable" if statics.feedback else not model.modes[0].growth
                ):
                    return model, tr("the nearest stable equilibrium")
                found.append(model)
                # Symmetry can lead straight to a ridge, and a push finds the valley beside it.
                push = model.basis[:, : model.size] @ model.modes[0].shape
                state = closed(statics, statics.shifted(state, 0.05 * push / np.abs(push / statics.scales).max()))
            state = state or (rest if statics.feedback else None)
        if not found:
            raise OutOfReachError(tr("it has no equilibrium, as when something falls, orbits or is driven round"))
        return found[0], tr("the nearest equilibrium, as no stable one was found")

    def _input(self, name: str | None) -> Input:
        return input_named(self.build.world, name)

    def _margins(self, source: str | None) -> Margins | None:
        """The loop is cut at the input if that has feedback, or else at the first drive that has."""
        world = self.build.world
        looped = [
            row
            for row, reading in enumerate(self.statics.readings)
            if reading.motion and world.drives.direction[row].any()
        ]
        if not looped:
            return None
        chosen = -1 if (own := self._input(source)).is_given else own.row
        drive = max(
            looped,
            key=lambda row: row == chosen or chosen - len(world.drives) in self.statics.readings[row].controllers,
        )
        cut = self._input(world.inputs[drive])
        returned = -Vector(*self.statics.readings[drive].value).dot(Vector(*cut.direction))
        return margins(system_of(self.model, self.model.holding([drive]), [cut], {"returned": returned}))


def _listed(names: Names) -> list[Any]:
    listed = list(names) if isinstance(names, Sequence) and not isinstance(names, str) and names else [names or None]
    if not all(name is None or isinstance(name, str) for name in listed):
        raise SceneError(tr("inputs and outputs are names in quotes, or lists of them, not {names!r}", names=names))
    return listed
