"""A video that a notebook shows in place."""

import base64
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sandbox.record.export import export
from sandbox.record.options import ExportOptions
from sandbox.session.file import Recording
from sandbox.session.sampling import Progress

LONGEST = 20.0  # seconds of video, unless an end is asked for


@dataclass(frozen=True, repr=False)
class InlineVideo:
    data: bytes  # an MP4

    def _repr_html_(self) -> str:
        source = base64.b64encode(self.data).decode()
        return (
            f'<video controls loop muted autoplay style="max-width: 100%" src="data:video/mp4;base64,{source}"></video>'
        )


def inline_video(
    recording: Recording, duration: float, speed: float, options: dict[str, Any], progress: Progress
) -> InlineVideo:
    end = min(duration, options.get("start", 0) + LONGEST * speed * options.get("speed", 1))
    options = {"size": (640, 360), "fps": 30, "end": end} | options
    with TemporaryDirectory() as folder:
        chosen = ExportOptions(Path(folder) / "inline.mp4", **options)
        export(recording, chosen, progress)
        return InlineVideo(chosen.path.read_bytes())
