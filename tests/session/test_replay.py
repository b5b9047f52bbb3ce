"""Rewinding, saving and replaying give the same motion, bit for bit."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import command, scene

import sandbox
from sandbox.session import journal, session
from sandbox.session.clock import Clock

FIXTURES = Path(__file__).parent / "fixtures"
SOLVERS = ["auto", "verlet@0.003", "pymunk"]


def pile():
    return scene(
        params={"m": 1, "height": 0.3},
        wall=[{"position": [0, 0], "normal": [side, 1]} for side in (-0.7, 0.7)],
        ball={
            "repeat": [4, 5],
            "name": "b{i}_{j}",
            "mass": "m",
            "position": ["0.25*i - 0.38 + 0.02*random()", "height + 0.3 + 0.25*j"],
        },
    )


SCENES = {"smooth": (lambda: sandbox.load("rod-pendulum"), "bob2", "m1", "h1"), "pile": (pile, "b1_1", "m", "height")}


def fingerprint(simulation):
    return [simulation.time, *(solver_run.latest.states.tobytes() for solver_run in simulation._loop.solver_runs)]


ACTIONS = st.one_of(
    st.tuples(st.just("advance"), st.floats(0, 1.3)),
    st.tuples(
        st.sampled_from(["drag", "drag", "release", "edit", "move start", "pause", "rewind", "rewind"]), st.floats(0, 1)
    ),
)


@pytest.mark.filterwarnings("ignore:.*is past")
@pytest.mark.parametrize("kind", SCENES)
@settings(max_examples=6)
@given(actions=st.lists(ACTIONS, min_size=8, max_size=14))
def test_random_play_replays_bit_for_bit(kind, actions, tmp_path_factory):
    make, body, mass, start = SCENES[kind]
    simulation = make().start(SOLVERS)
    folder = tmp_path_factory.mktemp("sessions")
    appended = journal.Journal(simulation._session, folder / "appended.session", pytest.fail)
    for action, amount in actions:
        match action:
            case "drag":
                simulation.grab(body)
                simulation.move_hand([amount - 0.5, 0.8])
            case "release":
                simulation.release()
            case "edit":
                simulation.set(**{mass: 0.5 + amount})
            case "move start":
                simulation.set(**{start: 0.3 + amount / 2})
            case "pause":
                simulation._session.submit(session.Pause(True))
            case "rewind":
                simulation.rewind(amount * simulation.time)
        simulation.advance(amount if action == "advance" else 0.2)
    simulation.save(folder / "saved.session")
    appended.close()
    for name in ("saved", "appended"):
        replayed = sandbox.load(folder / f"{name}.session").start()
        replayed.advance(simulation.time)
        assert fingerprint(replayed) == fingerprint(simulation)
        assert not [notice for notice in replayed.notices if "differs" in notice]
    assert sandbox.load(folder / "saved.session").run(every=0.37)[f"{body}.x"][-1] == simulation.value(f"{body}.x")


def test_a_pile_rewound_from_ten_seconds_to_five_goes_on_the_same():
    simulation = pile().start(SOLVERS)
    simulation.advance(5)
    half_way = fingerprint(simulation)
    simulation.advance(5)
    end = fingerprint(simulation)
    simulation.rewind(5)
    assert fingerprint(simulation) == half_way
    simulation.advance(5)
    assert fingerprint(simulation) == end


def mistake():
    simulation = sandbox.load("rod-pendulum").start()
    simulation.advance(1)
    simulation.grab("bob2")
    simulation.move_hand([0.8, -0.6])
    simulation.advance(0.5)
    simulation.release()
    simulation.set(m1=2)
    simulation.advance(0.5)
    return simulation


def test_going_on_after_a_rewind_drops_the_mistake_and_keeps_it_as_a_ghost():
    simulation, untouched = mistake(), sandbox.load("rod-pendulum").start()
    old_end, watched = fingerprint(simulation), simulation._session
    simulation.rewind(1)
    simulation.rewind(2)
    assert fingerprint(simulation) == old_end
    simulation.rewind(1)
    simulation.advance(1)
    untouched.advance(2)
    assert fingerprint(simulation) == fingerprint(untouched)
    assert watched.former.loop.solver_runs[0].latest.states.tobytes() == old_end[1]


def test_scrubbing_shows_stored_states_and_pymunk_catches_up_while_the_rest_go_on():
    played, untouched = (sandbox.load("rod-pendulum").start()._session for _ in range(2))
    for _ in range(40):
        played.run(240)
    played.scrub(30.01)
    assert played.loop.time == pytest.approx(30, abs=0.04)
    assert played.loop.recent(played.loop.solver_runs[1])[0, -1] == played.loop.time
    assert [solver_run.solver for solver_run in played.loop.solver_runs] == [None, None]
    played.run(10)
    assert [solver_run.behind for solver_run in played.loop.solver_runs] == [False, True]
    timer = Clock()
    while played.loop.solver_runs[1].behind:
        timer.tick(played, 1 / 60)
    untouched.run(played.loop.steps)
    assert [solver_run.digest() for solver_run in played.loop.solver_runs] == [
        solver_run.digest() for solver_run in untouched.loop.solver_runs
    ]


def test_stored_moments_stay_within_their_memory(monkeypatch):
    monkeypatch.setattr(session, "VIEW_BYTES", 200_000)
    played = sandbox.load("ten-ball-ring").start(["verlet"])._session
    for _ in range(200):
        played.run(50)
    assert played._views._bytes <= 200_000
    for goal, gap in ((3, 10), (50, 6), (99.5, 0.5)):
        played.scrub(goal)
        assert goal - gap < played.loop.time <= goal


def test_another_solver_and_step_replay_the_same_hand(tmp_path):
    simulation = mistake()
    simulation.save(tmp_path / "lesson.session")
    done = command(
        "run", tmp_path / "lesson.session", "--solver", "rk4", "--dt", 0.001, "--every", 0.5, "--column", "bob2.x"
    )
    assert (done.returncode, done.stderr) == (0, "")
    time, x = map(float, done.stdout.split()[-1].split(","))
    assert (time, x) == (2, pytest.approx(simulation.value("bob2.x"), abs=1e-6))


def test_a_replay_that_differs_says_from_when(tmp_path):
    path = tmp_path / "lesson.session"
    mistake().save(path)
    path.write_text(path.read_text().replace("[0.8,-0.6,", "[0.8001,-0.6,"))
    with pytest.warns(UserWarning, match="auto differs from its recording, from between 1 s and 2 s"):
        sandbox.load(path).run()


def test_a_session_cut_off_anywhere_opens_up_to_its_last_whole_command(tmp_path):
    path = tmp_path / "cut.session"
    mistake().save(path)
    whole = path.read_bytes()
    for length in range(whole.index(b"\n"), len(whole), 23):
        path.write_bytes(whole[:length])
        lines = whole[: length + 1].split(b"\n")[1:-1]
        assert sandbox.load(path).run(every=10)["t"][-1] == max([0, *(json.loads(line)["time"] for line in lines)])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"session":2', '"session":3', "upgrade"),
        ('{"session"', '["session"', "not a session"),
        ('"Grab"', '"Grub"', "line 3.*damaged"),
        ("[0.8,", "[NaN,", "damaged"),
        ('"body":"bob2"', '"body":"bob9"', "no body 'bob9'"),
    ],
)
def test_a_damaged_session_is_a_clear_error(old, new, message, tmp_path):
    path = tmp_path / "bad.session"
    mistake().save(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(sandbox.SceneError, match=message):
        sandbox.load(path).run()


@pytest.mark.filterwarnings("ignore:.*differs from its recording")
def test_files_of_format_one_still_open():
    """Never edit these files. The values are those of the version that wrote them."""
    assert sandbox.load(FIXTURES / "format-1.toml").run(duration=1)["bob2.x"][-1] == pytest.approx(
        -0.9992630277, abs=1e-8
    )
    result = sandbox.load(FIXTURES / "format-1.session").run()
    assert [result["t"][-1], result["bob2.x"][-1]] == pytest.approx([3.0041666667, -0.7877600960], abs=1e-7)
    result = sandbox.load(FIXTURES / "format-1-edited.session").run()
    assert [result["x1"][-1], result["x2"][-1]] == pytest.approx([-0.0076124234, -0.0529357111], abs=1e-8)


def test_files_of_format_two_still_open():
    """Never edit these files. The bob's places are those of the version that wrote them."""
    rest = -2 + 2**2 / (2 * 0.3 * 9.81)  # kicked to 2 m/s, against friction
    result = sandbox.load(FIXTURES / "format-2.toml").run(duration=1)
    assert [result["block.x"][-1], result["bob.x"][-1]] == pytest.approx([rest, -0.9537286002], abs=1e-8)
    result = sandbox.load(FIXTURES / "format-2.session").run()
    ends = [result[name][-1] for name in ("t", "block.x", "block.mass", "bob.x")]
    assert ends == pytest.approx([1.5, rest, 2, -0.2189869480], abs=1e-7)
