"""Puts a body somewhere else, or gives it a velocity, as far as its joints allow. The result is a state to start from.

The joints are read from the scene's laws, so that whatever holds or limits a body is respected.
"""

from dataclasses import replace

import numpy as np

from sandbox.edit.resting import Shape, rested
from sandbox.formula.graph import ZERO, Node
from sandbox.formula.laws import Holds, Limits, Term
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.frames import bare_frames
from sandbox.physics.rotations import composed, inverted, quaternions_of, rotated
from sandbox.physics.state import ANGLE, copy_state, offsets
from sandbox.session.commands import StartFrom
from sandbox.session.loop import Loop
from sandbox.world.connectors import Link
from sandbox.world.pose import pose_of

MOST_BODIES = 60  # of a long chain only so many give way, as the algebra here is dense
MOST_STEPS, CLOSING_STEPS = 60, 8
LONGEST_STEP, MOST_TURN = 0.1, 0.3  # of the scene's size, and in radians
FIRM, EASY = 1e4, 0.05  # weights against the hand's 1: of a joint, and of staying put
TAUT = 1e-6  # of the scene's size
SLACKENS = 0.25  # of the scene's size: a rope stays taut until the hand is this far from where that can bring the body


class Placing:
    def __init__(self, loop: Loop, row: int, held: Floats | None = None) -> None:
        """`held` is the point of the body that the hand has, where that matters."""
        self.build, self.row, state = loop.build, row, loop.leader.shown()
        build, world, model = loop.build, loop.build.world, loop.build.model
        # Time starts again, and so must a motion that is given in time, and a scene that events have changed.
        self.state = copy_state(model, build.start if world.bodies.given.any() or loop.current is not build else state)
        self.state.events[:] = build.start.events
        terms = [term for term in world.terms if isinstance(term, Term) and term.of_kind(Holds | Limits)]
        self.rows = _tied_to(row, terms, world.bodies.fixed)
        laws = [(term, term.of_kind(Holds | Limits)) for term in terms]
        self._program = build.compiled.program(
            (len(term), [node for law in own for node in (_gap(law), law.rate)]) for term, own in laws
        )
        kinds = [
            [(isinstance(law, Limits), isinstance(world.element(term.entity[0])[0], Link)) for law in own] * len(term)
            for term, own in laws
        ]
        self._one_sided, is_rope = np.array([kind for each in kinds for kind in each], dtype=bool).reshape(-1, 2).T
        rotors = model.bodies.rotor[self.rows]
        self._rotors, turning = rotors[rotors >= 0], self.rows[rotors >= 0]
        self._slots = np.append(self.rows, len(model.bodies) + self._rotors)
        self._free = np.ones((len(self._slots), 3), dtype=bool)
        if model.planar:
            self._free[: len(self.rows), 2] = self._free[len(self.rows) :, :2] = False
        sizes = np.append(np.ones(len(self.rows)), np.linalg.norm(world.bodies.extent[turning], axis=1))
        self._reluctance = np.repeat(sizes, 3)[self._free.ravel()]
        pose = pose_of(world, model, state)
        is_gripped = held is not None and row in world.joint_points.body and rotors[0] >= 0
        self._grip = rotated(inverted(pose.orientation[row]), held - pose.position[row]) if is_gripped else np.zeros(3)
        self._beyond = np.zeros(3) if held is None or is_gripped else held - pose.position[row]
        self._first = Shape.of(world, row, pose)
        gaps, slopes = self._linearised()
        self._ours = slopes.any(axis=1)
        self._taut = is_rope & self._one_sided & self._ours & (gaps < TAUT * world.size)

    def put(self, goal: Floats, magnet: float = 0.0) -> StartFrom:
        """Brings the held point as near to `goal` as it can come, and all that moved with it to rest."""
        world, goal = self.build.world, goal - self._beyond
        self.state.motion[self._slots] = 0
        if not self._ours.any():
            self._put_down(goal, magnet)
        else:
            self._reach(goal)
            if self._taut.any() and np.linalg.norm(goal - self._hand()[0]) > SLACKENS * world.size:
                self._taut[:] = False
                self._reach(goal)
        return StartFrom(tuple(self.state.values.tolist()))

    def throw(self, velocity: Floats) -> StartFrom:
        """Gives its centre the nearest velocity that the joints and taut ropes allow."""
        self.state.motion[self._slots] = 0
        slopes = self._linearised()[1][(self._ours & ~self._one_sided) | self._taut]
        rates = self._least_squares(slopes, np.zeros(len(slopes)), velocity, EASY**3)
        self.state.motion[self._slots] = self._spread(rates) if len(slopes) else 0
        if not len(slopes):
            self.state.motion[self.row] = velocity
        return StartFrom(tuple(self.state.values.tolist()))

    def _put_down(self, goal: Floats, magnet: float) -> None:
        build, state, shape = self.build, self.state, replace(self._first, position=goal)
        pose, step = pose_of(build.world, build.model, state), np.zeros((len(self._slots), 3))
        motion = rested(build.world, pose, shape, magnet, [self.row]) if magnet else None
        state.position[self.row] = goal + (motion.shift if motion else 0)
        if len(self._rotors):
            turned = composed(motion.orientation[0], shape.orientation) if motion else shape.orientation
            change = composed(turned, inverted(pose.orientation[self.row]))
            step[1] = change[1:] * np.copysign(2, change[0]) / np.sinc(np.arccos(min(abs(change[0]), 1)) / np.pi)
            self._advance(step)

    def _reach(self, goal: Floats) -> None:
        size, before = self.build.world.size, self.state.values.copy()
        for _ in range(MOST_STEPS):
            gaps, slopes = self._linearised()
            miss, held = goal - self._hand()[0], self._held(gaps)
            for _ in range(2):  # the second time with the limits that the first step would pass
                step = self._least_squares(slopes[held], -gaps[held], miss, EASY + np.linalg.norm(miss) / size)
                held |= self._ours & (gaps + slopes @ step < 0)
            moves = np.linalg.norm(step := self._spread(step), axis=1)
            shift, orientation = moves[: len(self.rows)].max(), moves[len(self.rows) :].max(initial=0)
            self._advance(step / max(1, shift / (LONGEST_STEP * size), orientation / MOST_TURN))
            if shift < 1e-6 * size and orientation < 1e-6:
                break
        for _ in range(CLOSING_STEPS):
            gaps, slopes = self._linearised()
            if np.abs(gaps[held := self._held(gaps)]).max(initial=0) < 1e-13 * size:
                return
            closing = np.linalg.lstsq(slopes[held] / self._reluctance, -gaps[held], rcond=1e-9)[0]
            self._advance(self._spread(closing / self._reluctance))
        if not np.abs(gaps[held]).max() < 1e-9 * size:  # pulled to where the joints cannot close
            self.state.values[:] = before

    def _held(self, gaps: Floats) -> Flags:
        return self._ours & (~self._one_sided | self._taut | (gaps < 0))

    def _hand(self) -> tuple[Floats, Floats]:
        """The held point, and its slopes."""
        slopes, arm = np.zeros((3, len(self._slots), 3)), np.zeros(3)
        slopes[:, 0] = np.eye(3)
        if self._grip.any():
            arm = rotated(self.state.orientation[self._rotors[0], :ANGLE], self._grip)
            slopes[:, len(self.rows)] = np.cross(np.eye(3), arm).T
        return self.state.position[self.row] + arm, slopes[:, self._free]

    def _least_squares(self, slopes: Floats, wanted: Floats, at_hand: Floats, damping: float) -> Floats:
        """The hand's own body is the more reluctant, or a long train behind it would never be brought along."""
        shares = np.where(np.isin(self._slots, [self.row, *(len(self.state.position) + self._rotors[:1])]), 1, 0.2)
        staying = np.diag(damping * self._reluctance * np.repeat(shares, 3)[self._free.ravel()])
        rows = np.vstack([FIRM * slopes, self._hand()[1], staying])
        return np.linalg.lstsq(rows, np.concatenate([FIRM * wanted, at_hand, np.zeros(len(staying))]))[0]

    def _linearised(self) -> tuple[Floats, Floats]:
        """Each law's gap, and its slopes, which are its rates under unit velocities."""
        build = self.build
        columns = offsets(build.model.bodies).motion + (3 * self._slots[:, None] + np.arange(3))[self._free]
        if not len(self._one_sided):
            return np.zeros(0), np.zeros((0, len(columns)))
        states = np.tile(self.state.values, (len(columns) + 1, 1))
        states[np.arange(len(columns)), columns] += 1
        values = np.nan_to_num(build.observe(self._program, bare_frames(states))).reshape(len(states), -1, 2)
        return values[-1, :, 0], (values[:-1, :, 1] - values[-1, :, 1]).T

    def _spread(self, step: Floats) -> Floats:
        by_slot = np.zeros(self._free.shape)
        by_slot[self._free] = step
        return by_slot

    def _advance(self, step: Floats) -> None:
        state, rotations = self.state, step[len(self.rows) :]
        state.position[self.rows] += step[: len(self.rows)]
        state.orientation[self._rotors, :ANGLE] = composed(
            quaternions_of(rotations), state.orientation[self._rotors, :ANGLE]
        )
        state.orientation[self._rotors, ANGLE] += rotations[:, 2] * self.build.model.planar


def _gap(law: Holds | Limits) -> Node:
    return law.gap if isinstance(law, Limits) else law.measure or ZERO


def _tied_to(row: int, terms: list[Term], fixed: Flags) -> Ints:
    """The bodies that share laws with this one, or with those: itself first, and then the nearest."""
    tables = [
        np.column_stack([np.broadcast_to(body.rows, len(term)) for body in term.loads]) for term in terms if term.loads
    ]
    found = np.array([row])
    while len(found) < MOST_BODIES:
        beside = np.concatenate([found, *(table[np.isin(table, found).any(axis=1)].ravel() for table in tables)])
        if not len(more := np.setdiff1d(beside[~fixed[beside]], found)):
            break
        found = np.append(found, more)
    return found[:MOST_BODIES]
