"""What is left when a recording is killed, interrupted or runs out of disk."""

import os
import signal
import subprocess
import sys

import pytest
from support import command, decode

import sandbox
from sandbox.session.journal import Journal

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


def recording_under_way(path):
    """Returns the process once it has rendered four seconds."""
    arguments = [
        "record",
        "rod-pendulum",
        "-o",
        path,
        "--size",
        "320x180",
        "--fps",
        25,
        "--duration",
        400,
        "--supervised",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "sandbox", *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )
    while float(process.stdout.readline()) < 0.01:
        pass
    return process


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])
def test_a_killed_recording_plays_up_to_its_last_second_and_spares_the_old_file(suffix, tmp_path):
    path = tmp_path / f"clip{suffix}"
    path.write_text("an earlier clip")
    process = recording_under_way(path)
    process.kill()
    rendered = 100 + len(process.communicate()[0].split())
    assert len(decode(tmp_path / f"clip.partial{suffix}")) >= rendered - 25
    assert path.read_text() == "an earlier clip"


def test_ctrl_c_finishes_the_file(tmp_path):
    process = recording_under_way(tmp_path / "clip.mp4")
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 0
    assert len(decode(tmp_path / "clip.mp4")) >= 100
    assert not (tmp_path / "clip.partial.mp4").exists()


@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif", "still.png"])
def test_a_full_disk_gives_a_message_and_spares_the_old_file(name, tmp_path):
    assert (
        command("record", "rod-pendulum", "-o", tmp_path / "warm.png", "--duration", 0).returncode == 0
    )  # fills caches
    (tmp_path / name).write_text("an earlier clip")

    def little_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    done = command("record", "rod-pendulum", "-o", tmp_path / name, preexec_fn=little_disk)
    assert done.returncode == 1
    assert "failed: File too large" in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / name).read_text() == "an earlier clip"


@pytest.mark.parametrize(
    "arguments",
    [
        ["record", "-o", "missing/clip.mp4"],
        ["play", "--record", "missing/clip.mp4"],
        ["play", "--session", "missing/a.session"],
    ],
)
def test_an_unwritable_path_is_refused_at_once(arguments, tmp_path):
    done = command(arguments[0], "rod-pendulum", *arguments[1:], cwd=tmp_path)
    assert done.returncode == 2 and "cannot write" in done.stderr


def test_play_goes_on_when_its_session_can_no_longer_be_saved(tmp_path):
    simulation, reports = sandbox.load("rod-pendulum").start(), []
    (tmp_path / "stick").mkdir()
    journal = Journal(simulation._session, tmp_path / "stick" / "lesson.session", reports.append)
    (tmp_path / "stick").rename(tmp_path / "pulled")
    simulation.advance(3)
    journal.mark_end()
    assert len(reports) == 1 and "has stopped" in reports[0]
    assert sandbox.load(journal.paths[0]).run()["t"][-1] == 3


def test_an_unwritable_cache_gives_way_to_a_private_one_that_is_removed(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "temporary").mkdir()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file"), "TMPDIR": str(tmp_path / "temporary")}
    script = "from sandbox.physics.observe import observe; print(observe.stats.cache_path)"
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path / "temporary")), done.stderr
    assert not list((tmp_path / "temporary").iterdir())
