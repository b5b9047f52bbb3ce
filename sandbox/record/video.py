"""Writes frames to a video or picture file, on a thread of its own."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageOps

from sandbox.errors import RunError
from sandbox.files import check_suffix, check_writable

Size = tuple[int, int]

FORMATS = (".mp4", ".webm", ".gif", ".png")
LARGEST_SIDE = 8192
FASTEST_GIF = 50
QUEUED_FRAMES = 6
_BT709 = 1


def check_format(path: Path) -> str:
    return check_suffix(path, FORMATS)


def encodable(path: Path, size: Size) -> Size:
    """Players expect an MP4's sides to be even."""
    return (size[0] + size[0] % 2, size[1] + size[1] % 2) if check_format(path) == ".mp4" else size


def _claim_partial(path: Path) -> Path:
    """NAME.partial.EXT, or with a number where that is taken: it may be all that is left of another recording."""
    names = (path.with_name(f"{path.stem}.partial{number if number > 1 else ''}{path.suffix}") for number in count(1))
    while True:
        with suppress(FileExistsError):
            (claimed := next(names)).touch(exist_ok=False)
            return claimed


class Video:
    """Frames go to a partial file, which plays even if the process is killed. `finish` renames it."""

    def __init__(self, path: Path, size: Size, fps: float, live: bool = False) -> None:
        self.path, self.size, self.format = path, encodable(path, size), check_format(path)
        self.frames = 0
        self._last: tuple[bytes, Size] | None = None
        self._palette: Image.Image | None = None
        check_writable(path)
        self.partial = _claim_partial(path)
        self._container: Any = None
        if self.format != ".png":
            self._open(Fraction(fps).limit_denominator(1001), live)
        self._thread, self._pending = ThreadPoolExecutor(1), deque[Future[None]]()

    def _open(self, rate: Fraction, live: bool) -> None:
        group = str(max(1, int(rate / 2)))  # a fragment reaches the disk every half second
        codec, pixels, options, container = {
            ".mp4": (
                "libx264",
                "yuv420p",
                {
                    "preset": "ultrafast" if live else "superfast",
                    "tune": "zerolatency",
                    "crf": "19",
                    "g": group,
                    "bf": "0",
                },
                {"movflags": "hybrid_fragmented+frag_keyframe"},
            ),
            ".webm": (
                "libvpx-vp9",
                "yuv420p",
                {"deadline": "realtime", "cpu-used": "7", "crf": "24", "b": "0", "lag-in-frames": "0", "row-mt": "1"},
                {"cluster_time_limit": "500"},
            ),
            ".gif": ("gif", "pal8", {}, {}),
        }[self.format]
        # The file: prefix keeps FFmpeg from reading a name with a colon as a protocol.
        self._container = av.open(f"file:{self.partial}", "w", options=container | {"flush_packets": "1"})
        self._stream = stream = self._container.add_stream(codec, rate=rate, options=options)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = *self.size, pixels
        if pixels == "yuv420p":
            # Colours come out right only when they are both converted and tagged.
            encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
            encoder.color_range = 1

    def add(self, pixels: bytes, size: Size, copies: int = 1) -> None:
        """`pixels` is RGBA, bottom row first, as OpenGL reads it. Waits if the encoder is far behind."""
        self._last = pixels, size
        if self._container is not None:
            self._pending.append(self._thread.submit(self._encode, pixels, size, self.frames, copies))
        self.frames += copies
        while self._pending and (len(self._pending) > QUEUED_FRAMES or self._pending[0].done()):
            self._check(self._pending.popleft())

    def finish(self, whole: bool = True) -> None:
        """One that is not `whole` keeps its partial name, sooner than replace a file."""
        if not whole and self.path.exists():
            self.path = self.partial
        self._pending.append(self._thread.submit(self._close))
        while self._pending:
            self._check(self._pending.popleft())
        self._thread.shutdown()

    def abandon(self) -> None:
        """Stops, keeping the partial file if it holds anything."""
        self._pending.clear()
        self._thread.shutdown(cancel_futures=True)
        with suppress(OSError, av.FFmpegError):
            if self._container is not None:
                self._container.close()
        if self.partial.is_file() and not self.partial.stat().st_size:
            self.partial.unlink()

    def _check(self, job: Future[None]) -> None:
        try:
            job.result()
        except (OSError, av.FFmpegError) as error:
            self.abandon()
            kept = f" What was recorded is in '{self.partial}'." * self.partial.is_file()
            raise RunError(f"writing '{self.path}' failed: {error.strerror}.{kept}") from None

    def _close(self) -> None:
        if self._last is None:
            self.partial.unlink()
            return
        if self._container is None:
            Image.fromarray(self._upright(*self._last)).convert("RGB").save(self.partial, "PNG")
        else:
            self._container.mux(self._stream.encode(None))
            self._container.close()
        self.partial.replace(self.path)

    def _upright(self, pixels: bytes, size: Size) -> Any:
        rows = np.frombuffer(pixels, np.uint8).reshape(size[1], size[0], 4)[::-1]
        spare = np.subtract(self.size, size)
        if not spare.any():
            return rows
        if set(spare) <= {0, 1}:
            return np.pad(rows, ((0, spare[1]), (0, spare[0]), (0, 0)), mode="edge")
        return np.asarray(ImageOps.pad(Image.fromarray(rows), self.size, Image.Resampling.BILINEAR))  # a resized window

    def _encode(self, pixels: bytes, size: Size, first: int, copies: int) -> None:
        rows = self._upright(pixels, size)
        if self.format == ".gif":
            frame = self._paletted(rows)
        else:
            frame = av.VideoFrame.from_ndarray(rows, format="rgba")
            frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
        for frame.pts in range(first, first + copies):
            self._container.mux(self._stream.encode(frame))

    def _paletted(self, rows: Any) -> av.VideoFrame:
        """One palette throughout, so that still areas neither flicker nor cost bytes."""
        image = Image.fromarray(rows).convert("RGB")
        if self._palette is None:
            # The first frame's colours, and a coarse cube for whatever appears later.
            common, rare = image.quantize(100, Image.Quantize.MEDIANCUT), image.quantize(91, Image.Quantize.MAXCOVERAGE)
            own = (common.getpalette() or []) + (rare.getpalette() or [])
            cube = (np.indices((4, 4, 4)).reshape(3, -1).T * 64 + 48).ravel().tolist()
            self._palette = Image.new("P", (1, 1))
            self._palette.putpalette(own + cube)
        colors = np.zeros((256, 4), np.uint8)  # ARGB; the last stays transparent, to mark unchanged pixels
        listed = np.reshape(self._palette.getpalette() or [], (-1, 3))
        colors[: len(listed)] = np.column_stack([np.full(len(listed), 255), listed])
        indices = np.asarray(image.quantize(palette=self._palette, dither=Image.Dither.NONE))
        planes: Any = indices, colors  # PyAV 18's annotations lack this form
        return av.VideoFrame.from_ndarray(planes, format="pal8")
