"""One open scene in the window: its clock, its tools and its panel."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.app.builder import Builder
from sandbox.app.pointer import Pointer
from sandbox.app.save_dialog import SaveDialog
from sandbox.edit.editor import Editor
from sandbox.edit.making import Spot
from sandbox.errors import RunError, SceneError
from sandbox.session.clock import Clock
from sandbox.session.commands import Command, Pause, Show
from sandbox.session.journal import Journal
from sandbox.ui import controls
from sandbox.ui.controls import BAR_HEIGHT, Action
from sandbox.ui.gui import Gui
from sandbox.ui.inspector import Inspector
from sandbox.ui.lab import Handle, Lab
from sandbox.ui.model_panel import ModelPanel
from sandbox.ui.overlay import draw_notices
from sandbox.ui.palette import draw_palette
from sandbox.ui.plots import draw_plots
from sandbox.ui.scope import Scope
from sandbox.ui.screen import Screen
from sandbox.ui.sketch import sketching
from sandbox.ui.solver_panel import draw_solvers
from sandbox.ui.widgets import SMALL, share_of_row, text_size, tip, toggle
from sandbox.view.targets import Target

TABS = ("Scene", "Measure", "Solvers", "Model", "Build")
WATCH_SECONDS = 0.25


class Desk:
    def __init__(self, screen: Screen, gui: Gui, say: Callable[[object], None], save: Path | None) -> None:
        self.screen, self.session, self.clock = screen, screen.session, Clock()
        self.waiting: list[Callable[[], object]] = []  # to be done between frames, as an edit may have to compile
        self.lab = lab = Lab(screen, Editor(self.session, self.session.setup.file.path), self.waiting.append, say)
        self.pointer, self.builder, self.saver = Pointer(lab, self.submit), Builder(lab), SaveDialog(lab)
        self.scope, self.model, self.inspector = Scope(), ModelPanel(gui), Inspector()
        self.journal = Journal(self.session, save, say)
        self.tab, self._watched = TABS[0], 0.0

    def close(self) -> None:
        self.journal.close()
        self.model.close()

    def submit(self, command: Command) -> None:
        self.attempt(lambda: self.session.submit(command))

    def attempt(self, action: Callable[[], object]) -> None:
        """Whatever goes wrong is said, and play goes on."""
        try:
            action()
        except (SceneError, RunError, OSError) as error:
            self.lab.say(error)

    def show_tab(self, tab: str) -> None:
        """Building starts paused, or a new ball would fall out of reach."""
        if tab == "Build" != self.tab:
            self.submit(Pause(True))
        self.tab = tab
        self.screen.show.add("plots")

    def advance(self, elapsed: float) -> None:
        screen, editor, session = self.screen, self.lab.editor, self.session
        screen.building = self.tab == "Build" and "plots" in screen.show
        screen.sync(restage=not imgui.is_any_item_active() and not imgui.is_any_mouse_down())
        if not imgui.is_any_item_active() and not imgui.is_any_mouse_down():
            editor.end_gesture()
        if not session.paused and not session.replaying and editor.is_ahead:
            self.waiting.append(editor.reassert)
            return
        self.pointer.update(self.builder if screen.building and self.builder.tool != "pull" else None)
        sound = screen.loop.leader.history.fault is None
        self.attempt(lambda: self.clock.tick(session, elapsed))
        if sound and screen.loop.leader.history.fault:
            self.submit(Pause(True))
        screen.sync(restage=False)
        screen.log_camera()
        self._log_overlays()
        if editor.path and time.monotonic() > self._watched + WATCH_SECONDS:
            self._watched = time.monotonic()
            if editor.file_has_changed():
                self.waiting.append(self._reload)

    def _log_overlays(self) -> None:
        screen = self.screen
        show = Show(tuple(sorted(screen.show)), None if screen.selected_body is None else screen.selected)
        if show != screen.loop.show:
            self.session.submit(show)

    def _reload(self) -> None:
        lost = self.lab.editor.unsaved
        if self.lab.editor.reload():
            self.lab.say("Reloaded the file." + " Undo brings back your unsaved edits." * lost)

    def is_using_panel(self) -> bool:
        pointing = imgui.is_mouse_pos_valid() and imgui.get_mouse_pos().x >= self.screen.area[0] - 2
        return pointing or imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)

    def draw(
        self, actions: Mapping[str, Action], scenes: Mapping[str, str], recording: bool, panel: bool
    ) -> str | None:
        """Returns what to open next."""
        lab, screen, session = self.lab, self.screen, self.session
        lab.handles.clear()
        if screen.building or self.scope.rulers.ends:
            with sketching(imgui.get_background_draw_list(), (0, 0), screen.area) as sketch:
                self.scope.rulers.draw(lab, sketch)
                if screen.building:
                    self.builder.draw(sketch)
        lab.handles += [
            Handle(flag, partial(self._move_target, target, flag), snaps=False)
            for target, flag in screen.annotations.flags
        ]
        slow = [f"The solvers cannot keep up, so time runs at {self.clock.pace:.0%} of the chosen speed."]
        broken = [f"{lab.editor.problem}\nThe last good scene goes on."] * bool(lab.editor.problem)
        draw_notices(
            session.notices() + slow * (self.clock.pace < 0.9 and not session.paused) + broken, screen.area, BAR_HEIGHT
        )
        controls.draw_transport(session, self.submit, actions, screen, recording)
        self.model.sheet.draw(lab)
        chosen = None
        if "plots" in screen.show and panel:
            with screen.side_panel():
                chosen = self._draw_panel(actions, scenes)
        self.saver.draw()
        return chosen

    def _move_target(self, target: Target, flag: np.ndarray, spot: Spot, _: bool) -> None:
        value = target.value_at(spot.point - flag + target.point)
        self.lab.set_number(target.controller, "target", round(value, 3 - int(np.log10(self.lab.world.size))), "flag")

    def _draw_panel(self, actions: Mapping[str, Action], scenes: Mapping[str, str]) -> str | None:
        lab = self.lab
        with text_size(19):
            if imgui.button(icons.ICON_FA_TABLE_CELLS_LARGE, (34, 0)):
                actions["gallery"].perform()
            tip(actions["gallery"].hint)
            imgui.same_line(spacing=4)
            chosen = controls.pick_scene(lab.loop.build.setup.file.title, scenes)
        with text_size(SMALL):
            width = share_of_row(len(TABS), 2)
            imgui.push_style_var(imgui.StyleVar_.frame_padding, (2, 4))
            for tab in TABS:
                if toggle(tab, tab == self.tab, width):
                    self.show_tab(tab)
                imgui.same_line(spacing=2)
            imgui.pop_style_var()
            imgui.new_line()
        if self.tab == "Build":
            self.builder.tool = draw_palette(lab, self.builder.tool, actions)
        imgui.begin_child(self.tab, window_flags=imgui.WindowFlags_.no_background)
        if self.tab != "Build":
            self.screen.annotations.draw_diagram()
        if self.tab in ("Scene", "Model"):
            self._draw_parameters()
        match self.tab:
            case "Scene":
                draw_plots(lab.loop, self.screen.runners, imgui.get_content_region_avail().y)
            case "Measure":
                self.scope.draw(lab)
            case "Solvers":
                draw_solvers(lab)
            case "Model":
                self.model.draw(lab)
            case "Build":
                self.inspector.draw(lab)
        imgui.end_child()
        return chosen

    def _draw_parameters(self) -> None:
        lab = self.lab
        if self.tab == "Scene" and not self.screen.selected_body:
            controls.draw_description(lab.loop)
        elif not lab.loop.build.sliders or not imgui.tree_node_ex("Sliders", imgui.TreeNodeFlags_.no_tree_push_on_open):
            return
        if values := controls.draw_sliders(lab.loop):
            lab.later(lambda: lab.editor.set_parameters(values, gesture=tuple(values)))
        imgui.separator()
