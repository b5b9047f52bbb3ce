"""Writes frames to a video or picture file on a thread of its own, and never harms one that is already there."""

import shutil
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from sandbox.errors import RunError, SceneError
from sandbox.files import check_suffix, check_writable, partial_path
from sandbox.language import tr
from sandbox.record.writers import NUMBER, Pictures, Rows, Stream, Writer, numbered

Size = tuple[int, int]

FORMATS = (".mp4", ".mov", ".webm", ".gif", ".png")
ALPHA_FORMATS = (".mov", ".webm", ".png")
LARGEST_SIDE = 8192
FASTEST_GIF = 50
QUEUED_FRAMES = 4


def check_format(path: Path) -> str:
    return check_suffix(path, FORMATS)


def is_sequence(path: Path) -> bool:
    """Whether it names numbered frames, as frame%04d.png does."""
    return check_format(path) == ".png" and NUMBER.search(path.name) is not None


def discard(partial: Path) -> None:
    if partial.is_dir():
        shutil.rmtree(partial)
    partial.unlink(missing_ok=True)


class Video:
    """Frames go to a partial file, which plays even if the process is killed, or to a partial folder."""

    def __init__(self, path: Path, size: Size, fps: float, live: bool = False, alpha: bool = False) -> None:
        suffix, self._sequence = check_format(path), is_sequence(path)
        even = suffix in (".mp4", ".mov")  # players expect that
        self.path, self.size = path, (size[0] + size[0] % 2 * even, size[1] + size[1] % 2 * even)
        self.frames = 0
        self._first = numbered(path, 1) if self._sequence else path
        check_writable(self._first)
        self.partial = partial_path(path.with_name("frames") if self._sequence else path)
        try:
            self.partial.mkdir() if self._sequence else self.partial.touch(exist_ok=False)
        except OSError as error:
            raise SceneError(tr("cannot write '{path}': {strerror}", path=path, strerror=error.strerror)) from None
        self._writer: Writer = (
            Pictures(self.partial / path.name if self._sequence else self.partial, alpha)
            if suffix == ".png"
            else Stream(self.partial, self.size, fps, alpha, live)
        )
        self._open = ExitStack()  # which closes the writer only once, however many failures follow each other
        self._open.callback(self._writer.close)
        self._thread, self._pending = ThreadPoolExecutor(1), deque[Future[None]]()

    def add(self, pixels: bytes, size: Size, copies: int = 1) -> None:
        """`pixels` is RGBA, bottom row first, as OpenGL reads it. Waits if the encoder is far behind."""
        self._pending.append(self._thread.submit(self._write, pixels, size, self.frames, copies))
        self.frames += copies
        while self._pending and (len(self._pending) > QUEUED_FRAMES or self._pending[0].done()):
            self._check(self._pending.popleft())

    def finish(self, whole: bool = True) -> list[str]:
        """Returns notices. One that is not `whole` keeps its partial name, sooner than replace a file."""
        spared, wanted = not whole and self._first.exists(), self.path
        self._pending.append(self._thread.submit(self._open.close))
        while self._pending:
            self._check(self._pending.popleft())
        if spared:
            self.path = self.partial
        else:
            self._check(self._thread.submit(self._put_in_place))
        self._thread.shutdown()
        if spared:
            return [tr("Stopped early, so '{wanted}' is left as it was.", wanted=wanted)]
        older = self._sequence and numbered(wanted, self.frames + 1).exists()
        return [
            tr("The frames after number {frames} were there before, and are not of this clip.", frames=self.frames)
        ] * older

    def abandon(self) -> None:
        """Stops, keeping what is partial if it holds anything."""
        self._pending.clear()
        self._thread.shutdown(cancel_futures=True)
        with suppress(OSError, av.FFmpegError):
            self._open.close()
        if not self.frames or (self.partial.is_file() and not self.partial.stat().st_size):
            discard(self.partial)

    def _check(self, job: Future[None]) -> None:
        try:
            job.result()
        except (OSError, av.FFmpegError) as error:
            self.abandon()
            kept = tr(" What was recorded is in '{partial}'.", partial=self.partial) * self.partial.exists()
            raise RunError(
                tr("writing '{path}' failed: {strerror}.{kept}", path=self.path, strerror=error.strerror, kept=kept)
            ) from None

    def _put_in_place(self) -> None:
        if self._sequence:
            for frame in list(self.partial.iterdir()):
                frame.replace(self.path.with_name(frame.name))
        elif self.frames:
            self.partial.replace(self.path)
        discard(self.partial)

    def _write(self, pixels: bytes, size: Size, first: int, copies: int) -> None:
        self._writer.write(self._upright(pixels, size), first, copies)

    def _upright(self, pixels: bytes, size: Size) -> Rows:
        rows = np.frombuffer(pixels, np.uint8).reshape(size[1], size[0], 4)[::-1]
        spare = np.subtract(self.size, size)
        if not spare.any():
            return rows
        if set(spare) <= {0, 1}:
            return np.pad(rows, ((0, spare[1]), (0, spare[0]), (0, 0)), mode="edge")
        return np.array(ImageOps.pad(Image.fromarray(rows), self.size, Image.Resampling.BILINEAR))  # a resized window
