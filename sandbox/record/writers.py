"""Puts frames into each kind of file. A frame is rows of RGBA, top first, with colours multiplied by alpha."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

Rows = NDArray[np.uint8]

NUMBER = re.compile(r"%(0\d)?d")  # in the name of numbered frames
_BT709 = 1
# A fragment reaches the disk every quarter second, so that a file which is cut off plays.
_FRAGMENTS = {"movflags": "hybrid_fragmented", "frag_duration": "250000"}
# A short look ahead finds what stays still, and spends the bits there: a third of the size, for no more work.
# With B-frames, a fragmented file loses its last frame.
_H264 = {"preset": "superfast", "crf": "21", "bf": "0", "x264-params": "rc-lookahead=4:mbtree=1:threads=4"}
_LIVE_H264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "19", "g": "60"}
_VP9 = {"deadline": "realtime", "cpu-used": "7", "crf": "24", "b": "0", "lag-in-frames": "0", "row-mt": "1"}


class Writer(Protocol):
    def write(self, rows: Rows, first: int, copies: int) -> None: ...

    def close(self) -> None: ...


def numbered(pattern: Path, number: int) -> Path:
    return pattern.with_name(NUMBER.sub(lambda found: found[0] % number, pattern.name, count=1))


def _picture(rows: Rows, alpha: bool) -> Image.Image:
    """Files keep colours as they are, not multiplied by alpha."""
    size = rows.shape[1], rows.shape[0]
    image = Image.frombytes("RGBa" if alpha else "RGBX", size, rows.tobytes())
    return image.convert("RGBA" if alpha else "RGB")


class Pictures:
    """One PNG, or one for each frame if the name has a place for the number."""

    def __init__(self, path: Path, alpha: bool) -> None:
        self._path, self._alpha = path, alpha

    def write(self, rows: Rows, first: int, copies: int) -> None:
        effort = 1 if NUMBER.search(self._path.name) else 6
        _picture(rows, self._alpha).save(written := numbered(self._path, first + 1), "PNG", compress_level=effort)
        for number in range(first + 2, first + copies + 1):
            numbered(self._path, number).write_bytes(written.read_bytes())

    def close(self) -> None:
        pass


class Stream:
    def __init__(self, path: Path, size: tuple[int, int], fps: float, alpha: bool, live: bool) -> None:
        h264 = "libx264", "yuv420p", _LIVE_H264 if live else _H264, _FRAGMENTS
        codec, self._format, options, container = {
            ".mp4": h264,
            ".mov": ("prores_aw", "yuva444p10le", {"profile": "4"}, _FRAGMENTS) if alpha else h264,
            ".webm": ("libvpx-vp9", "yuva420p" if alpha else "yuv420p", _VP9, {"cluster_time_limit": "500"}),
            ".gif": ("gif", "pal8", {}, {}),
        }[path.suffix.lower()]
        # The file: prefix keeps FFmpeg from reading a name with a colon as a protocol.
        self._container = av.open(f"file:{path}", "w", options=container | {"flush_packets": "1"})
        self._stream: Any = self._container.add_stream(codec, Fraction(fps).limit_denominator(1001), dict(options))
        encoder: Any = self._stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = *size, self._format
        if codec != "gif":
            # Colours come out right only when they are both converted and tagged.
            encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
            encoder.color_range = 1
        self._alpha, self._converter = alpha, VideoReformatter()  # kept, since setting one up costs as much as using it
        self._palette: Image.Image | None = None

    def write(self, rows: Rows, first: int, copies: int) -> None:
        if self._format == "pal8":
            frame = self._paletted(_picture(rows, alpha=False))
        else:
            straight = np.array(_picture(rows, alpha=True)) if self._alpha else np.ascontiguousarray(rows)
            frame = self._converter.reformat(
                av.VideoFrame.from_numpy_buffer(straight, format="rgba"),
                format=self._format,
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
        for frame.pts in range(first, first + copies):
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        try:
            self._container.mux(self._stream.encode(None))
        finally:
            self._container.close()

    def _paletted(self, image: Image.Image) -> av.VideoFrame:
        """One palette throughout, so that still areas neither flicker nor cost bytes."""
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
