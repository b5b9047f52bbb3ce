"""No lesson, take or edit is lost, and a glance leaves nothing behind."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shipped, toml

import sandbox
from sandbox.edit.editor import Editor
from sandbox.session import archive
from sandbox.session.clock import Clock
from sandbox.session.commands import Pause, Restart, SetParameters, Show
from sandbox.session.file import open_source, read_session
from sandbox.session.journal import Journal
from sandbox.session.session import Session
from sandbox.world.build import Build


def played(also=None, report=pytest.fail):
    session = Session(shipped("rod-pendulum", ["rk4"]))
    return session, Journal(session, also, report)


def lesson(close=True):
    session, journal = played()
    session.run(10)
    session.submit(Restart())
    if close:
        journal.close()
    return journal


def digests(session):
    return [solver_run.digest() for solver_run in session.loop.solver_runs]


def test_a_glance_leaves_no_session_but_a_long_look_does():
    for seconds, kept in ((5, 0), (32, 1)):
        session, journal = played()
        session.submit(Show(("trails",), None))
        session.run(240 * seconds)
        session.submit(Pause(True))
        journal.close()
        assert len(archive.saved_sessions()) == kept
    assert read_session(journal.own).end == pytest.approx(32)


def test_the_number_of_sessions_is_no_reason_to_delete_one():
    paths = [lesson().own for _ in range(23)]
    assert archive.saved_sessions() == paths[::-1]


def test_the_oldest_go_first_but_never_one_that_is_open_or_has_the_only_copy_of_edits(monkeypatch):
    live, watched, edited = lesson(close=False), lesson().own, {}
    recording = read_session(watched)
    watching = Journal(Session(Build(recording.setup), recording), None, pytest.fail)
    for saved in (False, True):
        session, journal = played()
        Editor(session).set_key(("ball", 0), "drag", 0.5)
        if saved:
            journal.mark_saved()
        journal.close()
        edited[saved] = journal.own
    plain = [lesson().own for _ in range(4)]
    (foreign := archive.sessions_folder() / "mine.session").write_text("copied here")
    monkeypatch.setattr(archive, "KEPT_BYTES", 2.5 * plain[0].stat().st_size)
    archive.prune()
    assert set(archive.saved_sessions()) == {live.own, watched, edited[False], *plain[2:]}
    live.close()
    watching.close()
    archive.prune()
    assert set(archive.saved_sessions()) == {edited[False], *plain[2:]}
    assert foreign.exists()


def test_a_named_session_keeps_the_file_that_was_there_and_is_not_shared(tmp_path):
    path, reports = tmp_path / "lesson.session", []
    for steps in (24, 48, 72):
        session, journal = played(path, reports.append)
        session.run(steps)
        with pytest.raises(sandbox.SceneError, match="open in another window"):
            played(path)
        journal.close()
    ends = [read_session(tmp_path / f"lesson{number}.session").end for number in ("-1", "-2", "")]
    assert ends == pytest.approx([0.1, 0.2, 0.3])
    assert "lesson-1.session" in reports[0] and "lesson-2.session" in reports[1]


def test_playing_after_a_rewind_replays_and_then_goes_on():
    session, _ = played()
    session.run(240)
    session.submit(SetParameters({"m1": 2.0}))
    session.run(240)
    log, clock = list(session.log), Clock()
    session.scrub(0.5)
    while session.position < 2.2:
        clock.tick(session, 0.05)
    assert session.log[: len(log)] == log and len(session.takes) == 1
    assert session.loop.build.world.parameters["m1"] == 2


@settings(max_examples=5)
@given(st.lists(st.tuples(st.booleans(), st.floats(0, 0.9)), min_size=3, max_size=6))
def test_every_take_can_be_chosen_again_in_the_window_and_from_the_file(tmp_path_factory, actions):
    folder = tmp_path_factory.mktemp("takes")
    session, journal = played(folder / "appended.session")
    session.run(100)
    endings = {0: digests(session)}
    for number, (branches, share) in enumerate(actions):
        if branches:
            session.scrub(share * session.end)
            session.submit(SetParameters({"m1": 2.0 + number}))
            session.run(60)
            assert session.takes.current not in endings
            endings[session.takes.current] = digests(session)
        else:
            session.choose_take(int(share * len(session.takes)))
    journal.close()
    Journal(session, folder / "whole.session", pytest.fail).close()
    recordings = [read_session(folder / f"{name}.session") for name in ("appended", "whole")]
    assert [recording.take for recording in recordings] == [session.takes.current] * 2
    for each in (session, *(Session(Build(recording.setup), recording) for recording in recordings)):
        assert len(each.takes) == len(endings)
        for index, ending in endings.items():
            each.choose_take(index)
            each.scrub(each.end)
            each.prepare()
            assert digests(each) == ending


def test_what_a_rewind_dropped_from_a_session_of_format_one_is_a_take():
    path = Path(__file__).parent / "fixtures" / "format-1.session"
    assert len(read_session(path).takes) == 1 + path.read_text().count('"keep":')


def test_saving_keeps_an_outside_edit_that_it_has_not_seen(tmp_path):
    (path := tmp_path / "scene.toml").write_text(text := toml(ball={"position": [0, 0], "mass": 1}))
    editor, stamp = Editor(Session(Build(open_source(str(path)).setup)), path), path.stat()
    editor.set_key(("ball", 0), "drag", 0.5)
    path.write_text(outside := text.replace("mass = 1", "mass = 7"))
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert editor.save(path).read_text() == outside
    assert "drag" in path.read_text()
    assert editor.save(path) is None
