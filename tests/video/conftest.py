import av
import numpy as np
import pytest
from support import WEIGHTLESS, build

from sandbox.record.export import export
from sandbox.record.options import ExportOptions
from sandbox.session.file import Recording


class Studio:
    """Films a green ball that glides to the right at 1 m/s, flat on black, at 20 pixels to a metre."""

    def __init__(self, folder):
        self.folder = folder

    def setup(self, **tables):
        ball = {"name": "ball", "position": [0, 0], "velocity": [1, 0], "radius": 0.3, "color": "lime"}
        view = {"mode": "2d", "center": [2, 0], "height": 4.5}
        usual = {"world": WEIGHTLESS, "run": {"duration": 4, "solvers": "auto"}, "ball": ball, "view": view}
        return build(**usual | tables).setup

    def film(self, name="clip.webm", log=(), end=None, tables=None, **options):
        """The file's frames, as RGBA."""
        options = {"size": (160, 90), "fps": 10, "background": "black", "hide": "title,clock,legend"} | options
        recording = Recording(self.setup(**tables or {}), tuple(log), end)
        export(recording, ExportOptions(self.folder / name, **options), lambda _: None)
        with av.open(str(self.folder / name)) as container:
            stream = container.streams.video[0]
            # FFmpeg's own VP9 decoder drops the alpha.
            decoder = av.CodecContext.create("libvpx-vp9", "r") if name.endswith("webm") else stream.codec_context
            frames = [frame for packet in container.demux(stream) for frame in decoder.decode(packet)]
            colors = {} if name.endswith("png") else {"src_colorspace": "ITU709"}
            return np.array([frame.reformat(format="rgba", **colors).to_ndarray() for frame in frames]).astype(int)

    def still(self, time, tables=None, **options):
        return self.film("still.png", end=time, tables=tables, **options)[0]

    @staticmethod
    def green(frame):
        return (frame[..., 1] - np.maximum(frame[..., 0], frame[..., 2])) > 60

    @staticmethod
    def white(frame):
        return frame[..., :3].min(axis=-1) > 120

    def centre(self, frame):
        """Of the ball, in pixels from the left and the top."""
        return np.mean(np.nonzero(self.green(frame)), axis=1)[::-1] + 0.5

    def times(self, frames):
        """The scene's, read from where the ball is."""
        return np.array([(self.centre(frame)[0] - 80) / 20 + 2 for frame in frames])


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)
