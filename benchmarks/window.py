"""Frame rates in the real window at 1280×720, with the panel open and the plots full. Needs a display."""

import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, best_of
from sandbox.app.window import Window
from sandbox.scene.load import FOUNDING, read_scene
from sandbox.session.build import Build, Setup
from sandbox.session.session import Session

FRAMES = 150


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:  # keeps these plays out of the saved sessions
        window = Window(most_fps=0)
        for name in FOUNDING:
            window.open(lambda name=name: Session(Build(Setup(read_scene(name)))))
            window.screen.session.run(window.screen.loop.steps_to(20))
            rate = FRAMES / best_of(lambda: [window.frame() for _ in range(FRAMES)], 2)
            yield (
                f"`{name}` in the window",
                f"{rate:.0f} frames a second",
                "",
                "",
                f"{window.clock.pace:.0%} of real time",
            )
        window.close()
