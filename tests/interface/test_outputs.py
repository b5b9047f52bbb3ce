"""No command writes over something that it should not, and what it writes opens as it was meant."""

import os
import sys

import pytest
from support import command

from sandbox import SceneError, files
from sandbox.cli import main
from sandbox.resources import shipped_scenes

SWEEP = ["--vary", "m1=1:2:2", "--measure", "max(theta)"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    return work


def invoke(*arguments):
    main.app([*arguments, "--duration", "0.1"], standalone_mode=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "mine.txt", "-o", "./mine.txt"], "own input"),
        (["run", "mine.txt", "-o", "link.csv"], "own input"),
        (["sweep", "mine.txt", *SWEEP, "-o", "mine.txt"], "own input"),
        (["run", "mine.txt", "-o", "other.toml"], "name of a scene"),
        (["run", "mine.txt", "-o", "clip.MP4"], "name of a video"),
        (["sweep", "mine.txt", *SWEEP, "-o", "clip.MP4"], "name of a video"),
        (["run", "mine.txt", "-o", "locked.csv"], "read-only"),
        (["sweep", "mine.txt", *SWEEP, "-o", "locked.csv"], "read-only"),
        (["sweep", "mine.txt", *SWEEP, "--plot", "locked.png"], "read-only"),
        (["compare", "mine.txt", "--plot", "locked.png"], "read-only"),
        (["analyze", "mine.txt", "-o", "locked.html"], "read-only"),
        (["record", "mine.txt", "-o", "locked.png"], "read-only"),
    ],
)
def test_an_output_that_would_destroy_something_is_refused(arguments, message, folder):
    (folder / "mine.txt").write_bytes(shipped_scenes()["rod-pendulum"].read_bytes())
    (folder / "link.csv").hardlink_to(folder / "mine.txt")
    for name in ("other.toml", "clip.MP4", "locked.csv", "locked.png", "locked.html"):
        (folder / name).write_text("precious")
        (folder / name).chmod(0o444 if "locked" in name else 0o644)
    before = contents(folder)
    with pytest.raises(SceneError, match=message):
        invoke(*arguments)
    assert contents(folder) == before


def test_temporary_names_clobber_nothing(folder):
    kept = dict.fromkeys(("out.partial.csv", "out.partial2.csv"), b"precious")
    for name, content in kept.items():
        (folder / name).write_bytes(content)
    with pytest.raises(KeyboardInterrupt), files.replacing(folder / "out.csv"):
        raise KeyboardInterrupt
    assert contents(folder) == kept
    files.write_text(folder / "out.csv", "new")
    assert contents(folder) == kept | {"out.csv": b"new"}


def test_finished_work_is_kept_if_its_place_is_taken_meanwhile(folder):
    with (
        pytest.raises(SceneError, match=r"new one is in .*out\.partial\.csv"),
        files.replacing(folder / "out.csv") as s,
    ):
        s.write("rows")
        (folder / "out.csv").mkdir()
    assert (folder / "out.partial.csv").read_text() == "rows"


@pytest.mark.parametrize(("column", "start"), [("2*π", "\ufefft,2*π\n"), ("2*t", "t,2*t\n")])
def test_only_a_file_with_headings_beyond_ascii_has_a_byte_order_mark(column, start, folder):
    invoke("run", "rod-pendulum", "--column", column, "-o", "out.csv")
    assert (folder / "out.csv").read_text("utf-8").startswith(start)


def test_messages_are_utf8_whatever_the_system_prefers():
    done = command("new", "missing/振り子.toml", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert "振り子" in done.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks a file that is open")
def test_a_file_that_is_held_open_is_refused_before_the_work(folder):
    with (folder / "out.csv").open("w"), pytest.raises(SceneError, match="has it open"):
        files.check_writable(folder / "out.csv")
