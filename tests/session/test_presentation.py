"""A session keeps how it was presented: its pauses and its overlays."""

from support import shipped

from sandbox.session import session
from sandbox.session.commands import Pause, Show
from sandbox.session.file import read_session, write_session


def test_pauses_and_overlays_are_saved_and_rewound(tmp_path, monkeypatch):
    played, wall = session.Session(shipped("rod-pendulum", ["rk4"])), [100.0]
    monkeypatch.setattr(session.time, "monotonic", lambda: wall[0])
    played.run(240)
    for command in (Pause(True), Show(("forces",), "bob2"), Pause(True), Pause(False)):
        played.submit(command)
        wall[0] += 1.5
    played.run(240)
    write_session(path := tmp_path / "lesson.session", played.setup, played.log, played.end)
    commands = [entry.command for entry in read_session(path).log]
    assert Pause(False, lasted=4.5) in commands
    assert played.loop.show in commands
    played.seek(0.5)
    assert played.loop.show is None
    played.seek(1.5)
    assert played.loop.show == Show(("forces",), "bob2")
