"""One open scene in the window: its clock, its tools and its panel."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.app.builder import Builder
from sandbox.app.clipboard import Clipboard
from sandbox.app.driver import Driver
from sandbox.app.knobs import Thrower
from sandbox.app.pointer import Pointer
from sandbox.app.save_dialog import SaveDialog
from sandbox.edit.editor import Editor
from sandbox.language import phrase, tr
from sandbox.scene.presentation import USUAL_OVERLAYS
from sandbox.session.archive import Unsaved
from sandbox.session.commands import Pause, Show
from sandbox.session.journal import Journal
from sandbox.ui import controls
from sandbox.ui.context import Handle, ToolContext
from sandbox.ui.controls import Action
from sandbox.ui.gui import Gui
from sandbox.ui.inspector import Inspector
from sandbox.ui.instrument_panel import handles_of
from sandbox.ui.lesson import LessonPanel
from sandbox.ui.measured import Measured
from sandbox.ui.model_panel import ModelPanel
from sandbox.ui.overlay import draw_notices
from sandbox.ui.palette import draw_palette
from sandbox.ui.plots import draw_plots
from sandbox.ui.scope import Scope
from sandbox.ui.screen import CONTROLS_HEIGHT, Screen
from sandbox.ui.sketch import sketching
from sandbox.ui.solver_panel import draw_solvers
from sandbox.ui.story_track import StoryTrack
from sandbox.ui.transport import BAR_HEIGHT, draw_transport
from sandbox.ui.widgets import SMALL, share_of_row, text_size, tip, toggle
from sandbox.view.targets import Target
from sandbox.world.drawing import Spot

TABS = (phrase("Scene"), phrase("Measure"), phrase("Solvers"), phrase("Model"), phrase("Build"))
WATCH_SECONDS = 0.25
LONG_STEP_SECONDS = 1.0  # a notice for shorter ones would flicker


class OpenScene:
    def __init__(self, screen: Screen, gui: Gui, say: Callable[[object], None], save: Path | None) -> None:
        self.screen, self.session, self.driver = screen, screen.session, Driver(screen, say, self._keep_edits)
        self.context = context = ToolContext(
            screen, Editor(self.session, self.session.setup.file.path), self.driver.later, say
        )
        self.pointer, self.builder, self.saver = Pointer(context), Builder(context), SaveDialog(context)
        self.scope, self.model, self.inspector = Scope(), ModelPanel(gui), Inspector()
        self.measured, self.lesson = Measured(), LessonPanel()
        self.clipboard, self._thrower = Clipboard(context), Thrower(context, edits=False)
        self.story = StoryTrack()
        self.journal = Journal(self.session, save, say)
        self.tab, self._watched = self.tabs[0], 0.0
        self._followed: Show | None = None

    @property
    def tabs(self) -> list[str]:
        """Those that the scene's lesson offers. One who is editing it keeps the tab that can bring the rest back."""
        offered = self.context.world.file.document.lesson.tabs
        return [tab for tab in TABS if tab.lower() in offered or (tab == "Build" and self.context.editor.unsaved)]

    def close(self) -> None:
        self.driver.close()
        self.saver.system.close()
        editor = self.context.editor
        if self.saver.discarded == editor.version.text:
            self.journal.keep_unsaved(None)
        elif editor.unsaved:
            self.context.say(tr("Your edits are not saved. The next start will offer them."))
        self.journal.close()
        self.model.close()

    def recover(self, unsaved: Unsaved) -> bool:
        """Goes to where that session ended. Returns whether the edits are safe in this one."""
        self.context.editor.recover(unsaved)
        self.show_tab("Build")
        self.context.scrub(self.session.end)
        return self.journal.keep_unsaved(self.context.editor.unsaved_edits())

    def start_afresh(self) -> None:
        """After an unforeseen error: paused, with the plainest view."""
        self.pointer, self.builder, self.scope = Pointer(self.context), Builder(self.context), Scope()
        self.tab, self.screen.selected, self.screen.picture.preview = self.tabs[0], None, None
        self.saver.is_open = self.model.sheet.is_open = False
        self.measured, self.screen.chosen = Measured(), None
        self.screen.show &= {*USUAL_OVERLAYS, "plots"}
        self.journal.mark_end()
        self.driver.halt()

    def escape(self) -> None:
        self.saver.is_open, self.screen.selected, self.builder.tool = False, None, "move"
        if self.driver.is_slow or self.session.is_seeking:
            self.driver.halt()

    def leave(self, then: Callable[[], None]) -> None:
        if self.driver.is_slow:
            self.driver.halt()
        self.saver.leave(then)

    def show_tab(self, tab: str) -> None:
        """Building starts paused, or a new ball would fall out of reach."""
        tab = tab if tab in self.tabs else self.tabs[0]
        if tab == "Build" != self.tab:
            self.context.submit(Pause(True))
        self.tab = tab
        self.screen.show.add("plots")

    def lay_data(self, path: str) -> None:
        """Over a plot, under the sliders."""
        self.context.later(lambda: self.measured.open(self.context, path))
        self.show_tab("Scene")
        self.screen.selected = None

    def is_active(self) -> bool:
        """Whether there is reason to draw. A scene's file that has changed is one."""
        editor = self.context.editor
        if editor.path and not self.saver.is_open and time.monotonic() > self._watched + WATCH_SECONDS:
            self._watched = time.monotonic()
            if editor.file_has_changed():
                self.context.later(self._reload, "reload")
        return self.driver.has_work or not self.screen.settled

    @property
    def awaits_analysis(self) -> bool:
        return self.model.sheet.is_busy or (self.tab == "Model" and "plots" in self.screen.show and self.model.is_busy)

    def take_input(self) -> None:
        screen = self.screen
        self.clipboard.share()
        self.tab = self.tab if self.tab in self.tabs else self.tabs[0]
        screen.building = self.tab == "Build" and "plots" in screen.show
        if screen.building:  # an edit since the last frame may have added or removed bodies
            screen.pose = screen.picture.pose(screen.loop.leader)
        self.pointer.update(self.builder if screen.building and self.builder.tool != "pull" else None)
        screen.log_camera()
        self._track_overlays()

    def hand_over(self, elapsed: float) -> None:
        """After a frame is drawn, lets the session go on."""
        editor, session = self.context.editor, self.session
        at_rest = not imgui.is_any_item_active() and not imgui.is_any_mouse_down()
        if at_rest and not self.driver.has_tasks:
            editor.end_gesture()
        if not session.paused and not session.replaying and editor.is_ahead:
            self.context.later(editor.reassert, "reassert")
        self.driver.hand_over(elapsed, restage=at_rest)

    def _track_overlays(self) -> None:
        """Logs them; or in a replay switches them as they were, leaving the panel as it is."""
        screen, session, logged = self.screen, self.session, self.screen.loop.show
        if logged and logged is not self._followed and session.has_future and not session.paused:
            screen.show = set(logged.overlays) - {"plots"} | screen.show & {"plots"}
            screen.selected, screen.chosen = logged.selected, logged.aids
        show = Show(
            tuple(sorted(screen.show)), None if screen.selected_body is None else screen.selected, screen.chosen
        )
        if show != logged:
            session.submit(show)
        self._followed = screen.loop.show

    def _keep_edits(self) -> None:
        editor = self.context.editor
        self.journal.keep_unsaved(editor.unsaved_edits())
        if not editor.unsaved and not editor.has_displaced:
            self.journal.mark_saved()

    def _reload(self) -> None:
        lost = self.context.editor.unsaved
        if not self.saver.is_open and self.context.editor.reload():
            self.context.say(tr("Reloaded the file.") + tr(" Undo brings back your unsaved edits.") * lost)

    def panel_may_lag(self) -> bool:
        """Not while it is in use, nor with a diagram, whose numbers must be those on the body."""
        pointing = imgui.is_mouse_pos_valid() and imgui.get_mouse_pos().x >= self.screen.area[0] - 2
        in_use = pointing or imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        return "plots" in self.screen.show and self.screen.selected_body is None and not in_use

    def draw(
        self, actions: Mapping[str, Action], scenes: Mapping[str, str], recording: bool, panel: bool
    ) -> str | None:
        """Returns what to open next."""
        context, screen, session = self.context, self.screen, self.session
        context.handles.clear()
        if not context.world.ids.get(screen.selected or ""):  # a click can end after an undo has taken its body away
            screen.selected = None
        context.handles += handles_of(context)
        self._draw_knobs()
        context.handles += [
            Handle(flag, partial(self._move_target, target, flag), snaps=False)
            for target, flag in screen.annotations.flags
        ]
        broken = [tr("{problem}\nThe last good scene goes on.", problem=context.editor.problem)] * bool(
            context.editor.problem
        )
        draw_notices(session.notices() + self._delays() + broken, screen.area, max(screen.layout.foot, CONTROLS_HEIGHT))
        draw_transport(context, actions, recording)
        self.story.draw(context, BAR_HEIGHT, visible="plots" in screen.show and not screen.building)
        self.model.sheet.draw(context)
        chosen = None
        if "plots" in screen.show and panel:
            with screen.side_panel():
                chosen = self._draw_panel(actions, scenes)
        self.saver.draw()
        return chosen

    def _draw_knobs(self) -> None:
        screen, row = self.screen, self.screen.selected_body
        may_throw = row is not None and self.session.paused and not self.session.replaying
        if screen.building or may_throw:
            with sketching(imgui.get_background_draw_list(), (0, 0), screen.area) as sketch:
                sketch.taken += screen.annotations.taken
                if screen.building:
                    self.builder.draw(sketch)
                if may_throw and (not screen.building or self.builder.tool == "pull"):
                    self._thrower.draw(sketch, screen.selected or "", row or 0)

    def _delays(self) -> list[str]:
        pace, paused = self.driver.clock.pace, self.session.paused
        if self.driver.busy_seconds > LONG_STEP_SECONDS:
            return [tr("The solvers are taking long over this step. Esc stops them.")]
        if self.session.is_seeking:
            return [
                tr(
                    "Catching up: {played:.0%}. Esc stops here.",
                    played=self.session.loop.played / (self.session.position or 1),
                )
            ]
        return [tr("The solvers cannot keep up, so time runs at {pace:.0%} of the chosen speed.", pace=pace)] * (
            pace < 0.9 and not paused
        )

    def _move_target(self, target: Target, flag: np.ndarray, spot: Spot, _: bool) -> None:
        value = target.value_at(spot.point - flag + target.point)
        self.context.set_number(
            target.controller, "target", round(value, 3 - int(np.log10(self.context.world.size))), "flag"
        )

    def _draw_panel(self, actions: Mapping[str, Action], scenes: Mapping[str, str]) -> str | None:
        context = self.context
        with text_size(19):
            if imgui.button(icons.ICON_FA_TABLE_CELLS_LARGE, (34, 0)):
                actions["gallery"].perform()
            tip(actions["gallery"].hint)
            imgui.same_line(spacing=4)
            chosen = controls.pick_scene(context.loop.build.setup.file.title, scenes, self.journal.own)
        with text_size(SMALL):
            width = share_of_row(len(self.tabs), 2)
            imgui.push_style_var(imgui.StyleVar_.frame_padding, (2, 4))
            for tab in self.tabs:
                if toggle(tr(tab), tab == self.tab, width):
                    self.show_tab(tab)
                imgui.same_line(spacing=2)
            imgui.pop_style_var()
            imgui.new_line()
        self.lesson.draw(context)
        if self.tab == "Build":
            self.builder.tool = draw_palette(context, self.builder.tool, actions)
        imgui.begin_child(self.tab, window_flags=imgui.WindowFlags_.no_background)
        if self.tab != "Build":
            self.screen.annotations.draw_diagram()
        if self.tab in ("Scene", "Model"):
            self._draw_parameters()
        match self.tab:
            case "Scene":
                self.measured.draw(context)
                draw_plots(context.loop, self.screen.shown_runs, imgui.get_content_region_avail().y)
            case "Measure":
                self.scope.draw(context)
            case "Solvers":
                draw_solvers(context)
            case "Model":
                self.model.draw(context)
            case "Build":
                self.inspector.draw(context)
        imgui.end_child()
        return chosen

    def _draw_parameters(self) -> None:
        context, flags = self.context, imgui.TreeNodeFlags_
        folding = flags.no_tree_push_on_open | flags.default_open * (self.tab == "Scene")
        if self.tab == "Scene" and not self.screen.selected_body:
            if not self.measured.laid:
                controls.draw_description(context.loop)
        elif not context.loop.build.sliders or not imgui.tree_node_ex(tr("Sliders"), folding):
            return
        if values := controls.draw_sliders(context.loop):
            context.later(lambda: context.editor.set_parameters(values, gesture=tuple(values)), tuple(values))
        imgui.separator()
