"""Records a window as it plays."""

import time
from datetime import datetime
from pathlib import Path

import moderngl
from platformdirs import user_videos_path

from sandbox.errors import SceneError
from sandbox.record.video import Size, Video, check_format
from sandbox.session.journal import file_name


def default_path(scene: str) -> Path:
    folder = user_videos_path()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SceneError(f"cannot make the folder '{folder}': {error.strerror}") from None
    stem = f"{file_name(scene)}-{datetime.now():%Y%m%d-%H%M%S}"
    return folder / f"{stem}{'-again' * len(list(folder.glob(f'{stem}*')))}.mp4"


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
