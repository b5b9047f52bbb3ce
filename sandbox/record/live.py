"""Records a window as it plays."""

import time
from pathlib import Path

import moderngl
from platformdirs import user_videos_path

from sandbox.files import stamped_path
from sandbox.record.video import Size, Video, check_format


def default_path(scene: str) -> Path:
    return stamped_path(user_videos_path(), scene, ".mp4")


class LiveRecording:
    """Keeps true time: when the window is slow, frames are repeated."""

    def __init__(self, path: Path, size: Size) -> None:
        self.fps = 25 if check_format(path) == ".gif" else 30
        self.video = Video(path, size, self.fps, live=True)
        self._began: float | None = None

    @property
    def seconds(self) -> float:
        return self.video.frames / self.fps

    def capture(self, source: moderngl.Framebuffer, size: Size) -> None:
        now = time.monotonic()
        self._began = self._began or now
        if (due := int((now - self._began) * self.fps) + 1 - self.video.frames) > 0:
            self.video.add(source.read((0, 0, *size), components=4), size, due)
