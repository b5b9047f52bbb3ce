"""Makes the frames of a video: for the file, and for the export dialog's preview."""

import math
from collections.abc import Callable

import moderngl
from imgui_bundle import imgui

from sandbox.record.options import ExportOptions
from sandbox.record.video import Size
from sandbox.render.renderer import Renderer
from sandbox.scene.parser import normalise
from sandbox.scene.presentation import USUAL_OVERLAYS
from sandbox.session.commands import Show
from sandbox.session.session import Session
from sandbox.ui.gui import Gui
from sandbox.ui.plots import draw_plots, draw_plots_in_columns
from sandbox.ui.screen import Screen
from sandbox.world.build import Build

# The shorter side of a frame in ImGui's units. Upright ones are watched on phones, and need larger type.
WIDE_SIDE, UPRIGHT_SIDE = 720, 560
SETTLING = 10.0  # seconds, after which nothing is still fading or sliding
FURNITURE = {"title", "clock", "legend", "notes", "ghosts", "plots"}  # chosen by the export, not as played


class Composer:
    def __init__(
        self,
        context: moderngl.Context,
        session: Session,
        options: ExportOptions,
        script: Build | None,
        beside: Screen | None = None,
    ) -> None:
        """`script` is the scene whose notes and shots count, where they were edited during the session.

        A preview is drawn `beside` the window's screen.
        """
        self.screen = Screen(session, USUAL_OVERLAYS, beside=beside)
        self.gui, self.renderer = Gui(context, options.theme_name), Renderer(context, thrifty=beside is not None)
        self._played: Show | None = None
        self._unforced = set(USUAL_OVERLAYS), self.screen.selected  # as they would be without the options
        self._begun = False
        self.choose(options, script)

    def close(self) -> None:
        self.gui.close()

    def choose(self, options: ExportOptions, script: Build | None) -> None:
        self.options, self.screen.script = options, script
        self.screen.background, self.screen.layout.side_by_side = options.ground, options.panes

    def draw(
        self,
        target: moderngl.Framebuffer,
        size: Size,
        lag: float,
        seconds: float,
        elapsed: float,
        ready: Callable[[], None] = lambda: None,
    ) -> None:
        """The session's present moment, `seconds` into the video and `elapsed` after the last frame.

        `ready` is called before anything is drawn.
        """
        lists = self.lay_out(size, lag, seconds, elapsed)
        self.screen.draw(self.renderer, target, size, lag, ready)
        self.gui.draw(lists, target)

    def lay_out(self, size: Size, lag: float, seconds: float, elapsed: float) -> list[imgui.ImDrawList]:
        """Returns what is drawn over the scene."""
        screen, options = self.screen, self.options
        if options.as_played and screen.loop.show:
            screen.chosen = screen.loop.show.aids
        screen.sync()
        self._switch(lag)
        if options.view is not None and screen.camera.flat != (options.view.lower() == "2d"):
            screen.camera.flat = not screen.camera.flat
            screen.reframe()
        screen.director.circled = math.radians(options.orbit) * seconds if options.orbit else None
        scale = min(size) / (UPRIGHT_SIDE if size[1] > 1.15 * size[0] else WIDE_SIDE)
        for step in [elapsed] if self._begun else [SETTLING] * 4:  # ImGui sizes its windows from the frames before
            screen.lay_out(self.gui.begin(size, scale, step), lag)
            if screen.layout.opened:
                self._draw_panel()
            lists = self.gui.end()
        self._begun = True
        return lists

    def _switch(self, lag: float) -> None:
        """The options have the last word, over the shots and over what was played."""
        screen, options = self.screen, self.options
        screen.show, screen.selected = self._unforced
        if options.as_played and (played := screen.loop.show) and played is not self._played:
            self._played, screen.selected = played, played.selected
            screen.show = (screen.show & FURNITURE) | (set(played.overlays) - FURNITURE)
        screen.cue(lag)
        self._unforced = screen.show, screen.selected
        screen.show = options.overlays(screen.show)
        screen.selected = normalise(options.body) if options.body else screen.selected

    def _draw_panel(self) -> None:
        screen, below = self.screen, self.screen.layout.plots_below(self.screen.display)
        with screen.side_panel():
            if screen.annotations.has_diagram:
                imgui.begin_group()
                screen.annotations.draw_diagram()
                imgui.end_group()
                if below:
                    imgui.same_line()
            if not below:
                draw_plots(screen.loop, screen.shown_runs, imgui.get_content_region_avail().y, "ghosts" in screen.show)
            elif "plots" in screen.show:
                draw_plots_in_columns(screen.loop, screen.shown_runs, "ghosts" in screen.show)
