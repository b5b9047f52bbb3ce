"""The window's own recording, if one is running. Its troubles are said, and play goes on."""

from collections.abc import Callable
from pathlib import Path

from sandbox.app.display import Display
from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.record.live import LiveRecording, default_path


class Recorder:
    def __init__(self, display: Display, say: Callable[[object], None]) -> None:
        self._display, self._say = display, say
        self._recording: LiveRecording | None = None

    @property
    def is_on(self) -> bool:
        return self._recording is not None

    @property
    def seconds(self) -> float | None:
        return self._recording.seconds if self._recording else None

    def start(self, path: Path) -> None:
        self._recording = LiveRecording(path, self._display.size)

    def toggle(self, scene_name: str) -> None:
        try:
            self.stop() if self.is_on else self.start(default_path(scene_name))
        except (SceneError, RunError, OSError) as error:
            self._say(error)

    def capture(self, size: tuple[int, int]) -> None:
        """What has been drawn so far."""
        try:
            if self._recording:
                self._recording.capture(self._display.context.screen, size)
        except RunError as error:
            self._recording = None
            self._say(error)

    def stop(self) -> None:
        recording, self._recording = self._recording, None
        if recording:
            recording.video.finish()
            self._say(tr("Recorded {seconds:.1f} s to {path}", seconds=recording.seconds, path=recording.video.path))
