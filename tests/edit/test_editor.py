import gc
import tomllib
from collections import Counter
from itertools import count
from weakref import WeakSet

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import G, shipped, toml

import sandbox
from sandbox.document.load import parse_scene, read_scene
from sandbox.edit.copying import copied, paste
from sandbox.edit.draft import Draft
from sandbox.edit.editor import Editor
from sandbox.edit.making import Maker, empty_scene
from sandbox.edit.moving import Motion, move
from sandbox.edit.references import delete, rename
from sandbox.edit.typed import shown, understood
from sandbox.elements import ELEMENTS
from sandbox.errors import SceneError
from sandbox.resources import shipped_scenes
from sandbox.scene.source import Source
from sandbox.session.commands import ChooseSolvers
from sandbox.session.file import write_session
from sandbox.session.session import Session
from sandbox.world.build import Build, Setup
from sandbox.world.drawing import Gesture, Spot
from sandbox.world.pose import pose_of
from sandbox.world.world import World

UNTIDY = """# A comment at the top
Title = "Untidy"
description = '''
[[ball]]
not a table'''
ball = [{ position = [0, 0] }, { position = [1, 0] }]  # unnamed

[Params.k]
value = 30  # N/m

[Spring]
Between = ["ball2", [1, 1]]
Stiffness = "k"
"""


def opened(tmp_path, text):
    (path := tmp_path / "scene.toml").write_text(text, encoding="utf-8")
    return Editor(Session(Build(Setup(read_scene(path)))), path)


def random_edit(editor, random):
    loop = editor.session.loop
    world, pose = loop.build.world, pose_of(loop.build.world, loop.build.model, loop.leader.shown())

    def spot():
        row = int(random.integers(len(world.bodies)))
        point = pose.position[row].copy() if row else np.append(random.integers(-30, 30, 2) / 10, 0)
        return Spot(point, world.names[world.bodies.entity[row]] if row else None)

    name, kind = str(random.choice(world.names)), str(random.choice(list(ELEMENTS)[8:]))
    body, gesture = str(random.choice(world.names_in(world.bodies))), Gesture(spot(), spot(), np.eye(3), 0.5)
    loose = Gesture(Spot(np.append(random.integers(-90, 90, 2) / 10, 0)), Spot(gesture.end.point), np.eye(3), 0.5)
    motion = Motion(np.append(random.integers(-5, 5, 2) / 10, 0), np.array([0, 0, random.integers(2) * 0.3]))
    edits = [
        lambda draft, world: Maker(draft, world, pose, 0.1).add(str(random.choice(list(ELEMENTS)[:8])), loose),
        lambda draft, world: Maker(draft, world, pose).add(kind, gesture),
        lambda draft, world: move(draft, world, body, motion),
        lambda draft, world: paste(draft, world, copied(world, [name]), np.array([3.0, 0, 0])),
        lambda draft, world: delete(draft, world, name),
        lambda draft, world: rename(draft, world, name, f"おもり{random.integers(99)}"),
        lambda draft, _: draft.set(("world",), "gravity", [0, -float(random.integers(10))]),
    ]
    editor.change(edits[random.integers(len(edits))])


@pytest.mark.parametrize("start", ["empty", "untidy", "rod-pendulum", "coupled-oscillators", "ten-ball-ring"])
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_random_edits_undo_redo_save_and_replay(start, tmp_path_factory, seed):
    folder, random = tmp_path_factory.mktemp("edits"), np.random.default_rng(seed)
    texts = {"empty": empty_scene("", 2).source.text, "untidy": UNTIDY}
    editor = opened(folder, texts.get(start) or shipped_scenes()[start].read_text("utf-8"))
    session, versions = editor.session, [editor.version]
    for tries in count(1):
        if tries > 14 and len(versions) > 4:
            break
        assert tries < 200
        try:
            random_edit(editor, random)
        except SceneError:
            assert editor.version == versions[-1]
        versions += [editor.version] * (editor.version != versions[-1])
        session.run(int(random.integers(3)))

    for version in reversed(versions[:-1]):
        editor.undo()
        assert session.loop.build.setup.file.source.text == version.text
    assert not editor.unsaved
    for version in versions[1:]:
        editor.redo()
        assert editor.version == version

    editor.save(folder / "saved.toml")
    assert read_scene(folder / "saved.toml").document == session.loop.build.setup.file.document
    assert Draft(editor.version.text).text == editor.version.text
    session.run(2)
    write_session(folder / "played.session", session.setup, session.log, session.end)
    replayed = sandbox.load(folder / "played.session").start()
    replayed.advance(session.end)
    assert [solver_run.digest() for solver_run in replayed._loop.solver_runs] == [
        solver_run.digest() for solver_run in session.loop.solver_runs
    ]


def test_saving_keeps_comments_parameters_and_expressions(tmp_path):
    original = shipped_scenes()["rod-pendulum"].read_text("utf-8")
    editor = opened(tmp_path, original)
    editor.set_parameters({"m2": 3.0})
    editor.set_key(("pymunk",), "error_bias", 0.5)
    for shift in (0.5, -0.25):
        editor.change(lambda draft, world, x=shift: move(draft, world, "bob1", Motion(np.array([x, 0, 0]))))
    editor.save(editor.path)
    assert sorted(set(editor.path.read_text("utf-8").splitlines()) - set(original.splitlines())) == [
        "error_bias = 0.5  # pymunk's default softens the pivot, which drains energy",
        'm2 = { value = "3 kg", min = 0.1, max = 5, label = "Outer mass" }',
        'position = ["h1*sin(theta0) + 0.25", "-h1*cos(theta0)"]',
        'position = ["h2*sin(theta0) + 0.25", "-h2*cos(theta0)"]',
        "position = [0.25, 0]",
    ]


def test_deleting_takes_dependants_and_keeps_other_names(tmp_path):
    editor = opened(tmp_path, UNTIDY)
    editor.change(lambda draft, world: delete(draft, world, "ball1"))
    assert editor.session.loop.value("ball2.x") == 1
    assert "# A comment at the top" in editor.version.text

    editor = Editor(Session(shipped("rod-pendulum")))
    editor.change(lambda draft, world: delete(draft, world, "bob1"))
    tables = tomllib.loads(editor.version.text)
    assert tables["rod"][0]["between"] == ["pivot", "bob2"]
    assert [plot["y"] for plot in tables["plot"]] == [["omega"], ["bob2.energy", "energy.total"], ["f2"]]


def test_renaming_follows_every_reference():
    editor = Editor(Session(shipped("ten-ball-ring")))
    editor.change(lambda draft, world: rename(draft, world, "spring3", "ばね{i+1}"))
    editor.change(lambda draft, world: rename(draft, world, "ball3", "玉{i+1}"))
    assert editor.session.loop.value("r1 + ばね2.玉2.fx") == pytest.approx(20 + 100 * np.cos(np.pi / 5))


@pytest.mark.parametrize("solver", ["auto", "verlet", "pymunk"])
def test_an_edit_while_running_leaves_the_rest_in_motion_and_the_account_closed(solver):
    edited, plain = (Session(shipped("rod-pendulum", [solver])) for _ in range(2))
    edited.run(100)
    place = Spot(np.array([5.0, 2.0, 0]))
    Editor(edited).change(lambda draft, world: Maker(draft, world).add("ball", Gesture(place, place, np.eye(3), 0.5)))
    assert edited.loop.value("energy.input") == pytest.approx(2 * G)
    edited.run(140)
    plain.run(240)
    tolerance = {"auto": 1e-10, "verlet": 1e-10, "pymunk": 2e-2}[solver]
    assert edited.loop.value("theta") == pytest.approx(plain.loop.value("theta"), abs=tolerance)
    assert edited.loop.value("ball1.vy") == pytest.approx(-G * 140 / 240)
    assert abs(edited.loop.value("energy.error")) < {"auto": 1e-9, "verlet": 1e-2, "pymunk": 0.3}[solver]


def test_going_back_in_time_undoes_no_edit():
    editor = Editor(session := Session(shipped("rod-pendulum")))
    session.run(240)
    editor.set_key(("ball", 0), "drag", 0.5)
    session.run(240)
    session.seek(0.5)
    editor.reassert()
    assert session.loop.build.world.bodies.drag.max() == 0.5
    assert session.loop.time == 0.5


def test_a_new_plot_has_its_past():
    editor = Editor(session := Session(shipped("rod-pendulum")))
    session.run(240)
    editor.change(lambda draft, _: draft.add("plot", {"y": ["rod.tension"]}))
    past = session.loop.recent(session.loop.leader)[session.loop.watchlist.labels.index("rod.tension")]
    assert past == pytest.approx(sandbox.load("rod-pendulum").run(duration=1)["rod.tension"], abs=1e-9)


def test_a_changed_file_reloads_and_a_broken_one_does_not(tmp_path):
    text = toml(params={"m": 1, "c": 0}, ball={"position": [0, 0], "mass": "m", "drag": "c"})
    editor = opened(tmp_path, text)
    editor.set_parameters({"m": 2.0, "c": 3.0})
    for written, loads in ((text.replace("m = 1", "m = 50"), True), (text + "oops = 1", False)):
        editor.path.write_text(written)
        assert [editor.file_has_changed(), editor.file_has_changed(), editor.reload()] == [False, True, loads]
        assert editor.session.loop.build.world.parameters == {"m": 50, "c": 3}
    assert "line 3: 'oops': unknown key" in editor.problem
    assert not editor.unsaved


def test_solvers_come_and_go_mid_run_and_that_replays(tmp_path):
    session = Session(shipped("double-pendulum"))
    for names in (("auto", "pymunk", "rk4"), ("rk4@0.001", "pymunk@1/500"), ("rk4@0.001", "pymunk@1/500")):
        session.run(120)
        before = session.loop.value("bob2.x")
        session.submit(ChooseSolvers(names))
        assert session.loop.value("bob2.x") == pytest.approx(before, abs=1e-5)
    ending = [solver_run.digest() for solver_run in session.loop.solver_runs]
    write_session(tmp_path / "a.session", session.setup, session.log, session.end)
    assert sandbox.load(tmp_path / "a.session").run(every=0.5)["bob2.x"][-1] == before
    session.seek(0.7)
    session.seek(1.2)
    session.replaying = True
    session.run(72)
    assert [solver_run.digest() for solver_run in session.loop.solver_runs] == ending


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("mass", " ２ ", 2),
        ("mass", "max(m, 1)", "max(m, 1)"),
        ("position", "−1， h/2", [-1, "h/2"]),
        ("position", "(1, 2)", [1, 2]),
        ("between", "[0, 1], {body = a, at = [1, 2]}", [[0, 1], {"body": "a", "at": [1, 2]}]),
        ("joins", '"cart"', ["cart"]),
        ("fixed", "True", True),
        ("title", "1, 2 ## 3", "1, 2 ## 3"),
    ],
)
def test_the_inspector_reads_what_people_type(key, typed, value):
    assert understood("ball", key, typed) == value
    assert understood("ball", key, shown(value)) == value


@pytest.mark.parametrize(("typed", "cure"), [("1,5", "with a point"), ("2 cm", "expected a mass"), ("M2", "'m2'")])
def test_the_inspector_names_the_cure(typed, cure):
    with pytest.raises(SceneError, match=cure):
        Editor(Session(shipped("rod-pendulum"))).set_key(("ball", 0), "mass", understood("ball", "mass", typed))


def test_pasting_again_and_again_keeps_names_short_and_links_on_their_own_copies(tmp_path):
    balls = {"name": "b{i}", "repeat": 3, "position": ["i", 0]}
    editor = opened(tmp_path, toml(ball=balls, spring={"repeat": 2, "between": ["b{i}", "b{i+1}"], "stiffness": 1}))
    for doubling in range(6):
        shift = np.array([0, 2.0**doubling, 0])
        editor.change(lambda draft, world, shift=shift: paste(draft, world, copied(world, world.names), shift))
    world = editor.session.loop.build.world
    assert len(world.moving) == 3 * 64 and max(map(len, world.names_in(world.bodies[1:]))) <= 14
    assert world.links.second.at - world.links.first.at == pytest.approx(np.tile([1, 0, 0], (2 * 64, 1)))


def test_a_session_keeps_neither_the_worlds_of_earlier_edits_nor_copies_of_unchanged_tables(tmp_path):
    editor = opened(tmp_path, toml(ball=[{"position": [index, 0]} for index in range(3)]))
    session, worlds, tables = editor.session, WeakSet(), []
    for mass in range(2, 8):
        editor.set_key(("ball", 0), "position", [-mass, 0])
        session.run(50)
        worlds.add(session.loop.build.world)
        tables.append(session.loop.build.setup.file.document.ball)
    gc.collect()
    assert len(worlds) == 1
    assert [len({id(each[index]) for each in tables}) for index in range(3)] == [6, 1, 1]


def test_a_new_plot_has_its_past_from_before_a_slider_moved(tmp_path):
    ball = {"name": "ball", "position": [0, 0], "velocity": [3, 0], "mass": "m"}
    editor = opened(tmp_path, toml(params={"m": 2}, world={"gravity": [0, 0]}, ball=ball, run={"dt": 0.01}))
    editor.session.run(50)
    editor.set_parameters({"m": 4})
    editor.session.run(50)
    gc.collect()
    editor.change(lambda draft, _: draft.add("plot", {"y": ["ball.px"]}))
    loop = editor.session.loop
    past = loop.recent(loop.leader)[loop.watchlist.labels.index("ball.px")]
    assert past[[10, 90]] == pytest.approx([6, 12])


@pytest.mark.parametrize("name", shipped_scenes())
def test_a_whole_scene_pasted_beside_itself_is_joined_up_as_it_was(name):
    world = shipped(name).world
    paste(draft := Draft(world.file.source.text), world, copied(world, world.names), np.array([3 * world.size, 0, 0]))
    doubled = World(parse_scene(Source(name, draft.text), name), {})
    assert len(doubled.blocks) == 2 * len(world.blocks)
    ends = np.concatenate([doubled.links.first.body, doubled.links.second.body, doubled.joint_points.body])
    holds = Counter(doubled.names_in(doubled.bodies[ends[ends > 0]]))
    old, new = (sorted(count for body, count in holds.items() if (body in world.ids) == was) for was in (True, False))
    assert old == new


@pytest.mark.parametrize("solvers", [["auto", "pymunk"], ["pymunk", "auto"]])
@pytest.mark.parametrize("by_slider", [False, True])
def test_pymunk_stands_aside_when_an_edit_in_mid_run_asks_for_what_it_lacks(tmp_path, solvers, by_slider):
    balls = [{"name": name, "position": [x, 0], "active": "on" if x == 1 else True} for name, x in (("a", 1), ("b", 2))]
    falling = {"name": "c", "position": [9, 0]}
    rod = {"between": [[0, 0], "a", "b"]}
    editor = opened(tmp_path, toml(params={"on": 1}, ball=[*balls, falling], rod=rod, run={"solvers": solvers}))
    session = editor.session
    session.run(24)
    editor.set_parameters({"on": 0}) if by_slider else editor.set_key(("ball", 0), "active", False)
    session.run(24)
    assert [each.name for each in session.loop.solver_runs] == ["auto"]
    assert any("pymunk cannot run" in notice for notice in session.notices())
    assert session.loop.value("c.y") == pytest.approx(-G * session.loop.time**2 / 2)


def test_pymunk_does_not_roll_on_under_a_rolling_friction_that_a_slider_has_given(tmp_path):
    ball = {"position": [0, 0.5], "radius": 0.5, "velocity": [1, 0], "rolling_friction": "mu"}
    editor = opened(tmp_path, toml(params={"mu": 0}, ball=ball, wall={"position": [0, 0], "normal": [0, 1]}))
    editor.session.run(50)
    editor.set_parameters({"mu": 0.1})
    loop = editor.session.loop
    assert loop.steps == 50 and [each.name for each in loop.solver_runs] == ["auto"]
    editor.session.seek(0.1)
    assert [each.name for each in loop.solver_runs] == ["auto", "pymunk"]


@pytest.mark.parametrize("before", [("auto", "pymunk@0.02"), ("pymunk", "auto")])
def test_a_solver_added_from_pymunks_state_is_the_same_after_a_rewind(before):
    session = Session(shipped("rod-pendulum", before))
    session.run(200)
    session.submit(ChooseSolvers(("rk4", "pymunk")))
    session.run(3)
    time, digests = session.end, [each.digest() for each in session.loop.solver_runs]
    session.run(200)
    session.seek(time)
    assert [each.digest() for each in session.loop.solver_runs] == digests
