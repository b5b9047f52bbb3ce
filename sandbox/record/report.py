"""One self-contained page about a scene: its picture, free-body diagrams, equations, modes and plots."""

import base64
from collections.abc import Callable
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from sandbox.analysis.free_body import FreeBodies
from sandbox.analysis.linear.plot import draw_findings
from sandbox.analysis.linear.study import Findings
from sandbox.analysis.linear.summary import sections
from sandbox.analysis.symbolic.sheet import Sheet
from sandbox.analysis.symbolic.typeset import typeset
from sandbox.errors import RunError
from sandbox.files import write_text
from sandbox.language import language, tr
from sandbox.record.export import export
from sandbox.record.options import ExportOptions
from sandbox.render.headless import headless_context
from sandbox.resources import shipped
from sandbox.session.file import Recording
from sandbox.session.session import Session
from sandbox.ui.free_body import SIZE, draw_diagram
from sandbox.ui.gui import Gui
from sandbox.ui.plots import traces_of
from sandbox.ui.widgets import card, draw_text, window_box
from sandbox.view.forces import arrows_of
from sandbox.view.picture import Picture
from sandbox.view.stage import Stage
from sandbox.world.build import Build

MOMENT = 0.037  # of the duration: at the very start, most forces are still zero
MOST_DIAGRAMS, MOST_PLOTS = 6, 8
DENSITY, EQUATION_WIDTH = 2, 680


def write_report(path: Path, build: Build, sheet: Sheet | None, found: Findings | None, notices: list[str]) -> None:
    session = Session(build)
    picture, loop = Picture(session, Stage(build)), session.loop
    loop.run(loop.steps_to(MOMENT * build.duration))
    page: dict[str, Any] = {"title": build.setup.file.title, "document": build.setup.file.document, "moment": loop.time}
    try:
        page |= {"picture": _scene_picture(build, loop.time), "diagrams": _diagrams(picture)}
    except RunError as error:
        notices = [*notices, tr("There are no pictures: {error}", error=error)]
    loop.run(loop.steps_to(build.duration))
    plots = [traces_of(loop, picture.shown_runs(), index) for index in range(len(loop.watchlist.plots[:MOST_PLOTS]))]
    page["plots"] = [(traces.title, _embedded(traces.write_chart)) for traces in plots]
    if sheet:
        page["sheet"] = set_sheet = typeset(sheet, EQUATION_WIDTH, DENSITY)
        page["equations"] = [
            (title, [(label, text, _embedded_ink(ink), ink.shape[1] / DENSITY) for label, text, ink in equations])
            for title, equations in set_sheet.sections
        ]
    if found:
        page |= {"linear": sections(found), "response": _embedded(lambda stream: draw_findings(found, stream))}
    template = jinja2.Template((shipped("assets") / "report.html").read_text(encoding="utf-8"), autoescape=True)
    write_text(
        path,
        template.render(
            page,
            tr=tr,
            language=language(),
            notices=dict.fromkeys([*notices, *session.notices()]),
            source=build.setup.file.source.text,
        ),
    )


def _embedded(write: Callable[[BytesIO], object]) -> str:
    write(stream := BytesIO())
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()


def _embedded_ink(ink: Any) -> str:
    return _embedded(lambda stream: Image.fromarray(255 - ink).save(stream, "PNG"))


def _scene_picture(build: Build, time: float) -> str:
    with TemporaryDirectory() as folder:
        options = ExportOptions(
            Path(folder) / "scene.png", (1440, 720), end=time, hide="title,clock,legend,notes", theme="light"
        )
        export(Recording(build.setup), options, lambda _: None)
        return _embedded(lambda stream: stream.write(options.path.read_bytes()))


def _diagrams(picture: Picture) -> list[tuple[str, str]]:
    build, leader, size = picture.build, picture.loop.leader, (DENSITY * int(SIZE[0] + 30), DENSITY * 400)
    with headless_context() as context, closing(Gui(context, "light")) as gui:
        target, drawn = context.framebuffer(context.renderbuffer(size)), []
        for diagram in FreeBodies(build, build.world.moving[:MOST_DIAGRAMS]).diagrams(leader.latest):
            name = build.world.names[build.world.bodies.entity[diagram.body]]
            pose = picture.pose(leader)
            arrows = arrows_of(build.world, [diagram], pose, {"forces", "inertia"}, None, np.eye(3))
            largest = max(float(np.linalg.norm(arrow.vector)) for arrow in arrows) or 1.0
            for _ in range(3):  # ImGui sizes its windows from the frames before
                gui.begin(size, DENSITY, 1.0)
                with card(name, (0, 0)):
                    draw_text(name)
                    draw_diagram(
                        build.world,
                        diagram,
                        arrows,
                        pose,
                        np.eye(3)[[0, 2 if build.world.settings.up == "z" and not build.model.planar else 1]],
                        largest,
                    )
                    height = DENSITY * window_box()[3]
                lists = gui.end()
            target.clear(1, 1, 1, 1)
            gui.draw(lists, target)
            image = Image.frombytes("RGB", size, target.read()).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
            drawn.append((name, _embedded(partial(image.crop((0, 0, size[0], height)).save, format="PNG"))))
    return drawn
