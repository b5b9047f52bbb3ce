"""A video's timing, read back from where a gliding ball is in each frame."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shipped

from sandbox.record.pace import Pace
from sandbox.session.commands import Look, Pause, Restart, SetSpeed, Show, Stamped
from sandbox.session.story import Story, read_story

TAKE = [
    Stamped(1.0, SetSpeed(0.5)),
    Stamped(2.0, Pause(True)),
    Stamped(2.0, Pause(False, 40.0)),
    Stamped(2.0, SetSpeed(2.0)),
]


def assert_follows(times, video, scene):
    assert len(times) == round(10 * video[-1])
    assert times == pytest.approx(np.interp(np.arange(len(times)) / 10, video, scene), abs=0.03)


def test_speeds_are_as_played_and_a_long_pause_is_cut_to_three_seconds(studio):
    assert_follows(studio.times(studio.film(log=TAKE, end=4)), [0, 1, 3, 6, 7], [0, 1, 2, 2, 4])


def test_an_even_pace_has_one_speed(studio):
    frames = studio.film(log=TAKE, end=4, pace="even", tables={"shot": {"from": 1, "hold": 2, "speed": 0.1}})
    assert_follows(studio.times(frames), [0, 4], [0, 4])


def test_shots_hold_and_then_keep_their_speed_within_a_clip(studio):
    shots = [{"from": 0.2, "hold": 9}, {"from": "1500 ms", "hold": 1, "speed": 0.25}, {"from": 1.75}]
    frames = studio.film(end=2, start=1, speed=0.5, tables={"shot": shots})
    assert_follows(studio.times(frames), [0, 1, 2, 6], [1, 1.5, 1.5, 2])


def test_a_pause_shows_the_scene_before_the_restart_that_follows_it(studio):
    log = [Stamped(1.0, command) for command in (Pause(True), Pause(False, 0.5), Restart())]
    frames = studio.film(log=log, end=2, tables={"shot": {"from": 0.5, "speed": 0.5}})
    expected = np.concatenate([np.arange(5) / 10, 0.5 + np.arange(10) / 20] * 2)
    assert studio.times(frames) == pytest.approx(np.insert(expected, 15, [1] * 5), abs=0.03)


def test_arrows_and_camera_are_as_they_were_at_each_moment(studio):
    log = [Stamped(0.5, Show(("velocity",), None)), Stamped(1.0, Show((), None))]
    log.append(Stamped(1.2, Look(True, 0, 0, (1.2, 1.0, 0.0), 4.5 / 2 / np.tan(np.radians(15)))))
    frames = studio.film(log=log, end=1.5, size=(320, 180))
    arrowed = [((frame[..., 2] > 90) & (frame[..., 0] < frame[..., 2] - 40)).sum() > 5 for frame in frames]
    assert arrowed == [False] * 5 + [True] * 5 + [False] * 5
    assert studio.centre(frames[12]) == pytest.approx([160, 130], abs=1)


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(0.05, 10), st.floats(0, 9)), max_size=6))
def test_time_never_runs_backwards_and_the_length_adds_up(changes):
    changes = sorted(changes)
    log = [
        Stamped(time, command)
        for time, speed, lasted in changes
        for command in (Pause(True), SetSpeed(speed), Pause(False, lasted))
    ]
    pace = Pace(log, Story(), (0, 10), 1.0, even=False)
    spans = np.diff([0, *(time for time, _, _ in changes), 10]) / [1, *(speed for _, speed, _ in changes)]
    assert pace.seconds == pytest.approx(spans.sum() + sum(min(lasted, 3) for _, _, lasted in changes))
    moments = np.array([pace.at(seconds) for seconds in np.linspace(0, pace.seconds, 200)])
    assert np.diff(moments, axis=0).min() > -1e-7 and moments[-1, 0] == pytest.approx(10)


@pytest.mark.parametrize("name", ["ring", "pendulum", "oscillators"])
def test_each_explainer_lasts_from_30_to_60_seconds(name):
    explainer = shipped(f"{name}-explainer")
    assert 30 <= Pace([], read_story(explainer), (0, explainer.duration), 1.0, even=False).seconds <= 60
