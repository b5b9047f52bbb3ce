"""What each key and button does."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from sandbox.language import tr
from sandbox.session.commands import Pause, Restart, SetSpeed, SingleStep
from sandbox.ui.controls import Action
from sandbox.ui.transport import SPEEDS

if TYPE_CHECKING:
    from sandbox.app.desk import Desk
    from sandbox.app.window import Window

ALWAYS = ("quit", "theme", "present", "gallery", "open")  # these need no scene


def window_actions(window: "Window") -> dict[str, Action]:
    def on_desk(action: Callable[["Desk"], object]) -> Callable[[], object]:
        return lambda: window.desk and action(window.desk)

    def building(action: Callable[["Desk"], object]) -> Callable[[], object]:
        return on_desk(lambda desk: "Build" in desk.tabs and action(desk))

    table: dict[str, tuple[str, str, Callable[[], object]]] = {
        "pause": ("space", tr("Pause or play"), on_desk(lambda desk: desk.lab.submit(Pause(not desk.session.paused)))),
        "step": ("right|.", tr("One step"), on_desk(_step)),
        "back": ("left|,", tr("Back a second"), on_desk(_go_back)),
        "restart": ("home|0", tr("Restart"), on_desk(_restart)),
        "slower": ("-|[-]", tr("Slower"), on_desk(lambda desk: _shift_speed(desk, -1))),
        "faster": ("+|=|[+]", tr("Faster"), on_desk(lambda desk: _shift_speed(desk, 1))),
        "view": ("v", tr("Flat or 3D view"), on_desk(_toggle_view)),
        "frame": ("f", tr("Frame the motion"), on_desk(lambda desk: desk.lab.later(desk.screen.frame_motion))),
        "forces": ("a", tr("Force arrows on every body"), on_desk(lambda desk: desk.screen.toggle("forces"))),
        "ghosts": ("x", tr("Hide or show the ghosts"), on_desk(lambda desk: desk.screen.toggle("ghosts"))),
        "record": ("r", tr("Start or stop recording"), window.toggle_recording),
        "export": ("e", tr("Export what was played"), on_desk(lambda desk: window.exporter.toggle(desk.screen))),
        "build": ("b", tr("Build"), on_desk(lambda desk: desk.show_tab("Scene" if desk.tab == "Build" else "Build"))),
        "undo": ("ctrl+z", tr("Undo"), on_desk(lambda desk: desk.lab.later(desk.lab.editor.undo))),
        "redo": ("ctrl+y|ctrl+shift+z", tr("Redo"), on_desk(lambda desk: desk.lab.later(desk.lab.editor.redo))),
        "all": ("ctrl+a", tr("Select everything"), building(lambda desk: desk.clipboard.select_all())),
        "copy": ("ctrl+c", tr("Copy"), building(lambda desk: desk.clipboard.copy())),
        "cut": ("ctrl+x", tr("Cut"), building(lambda desk: desk.clipboard.cut())),
        "paste": ("ctrl+v", tr("Paste"), building(lambda desk: desk.clipboard.paste())),
        "duplicate": ("ctrl+d", tr("Duplicate"), building(lambda desk: desk.clipboard.duplicate())),
        "delete": ("delete|backspace", tr("Delete"), building(lambda desk: desk.clipboard.delete())),
        "finish": ("return", tr("Finish a polygon or a track"), on_desk(lambda desk: desk.builder.finish())),
        "open": ("ctrl+o", tr("Open a file"), window.opener.ask),
        "save": ("ctrl+s", tr("Save"), on_desk(lambda desk: desk.saver.save())),
        "save as": ("ctrl+shift+s", tr("Save under another name"), on_desk(lambda desk: desk.saver.ask())),
        "gallery": ("g", tr("Gallery"), window.toggle_gallery),
        "next": ("page down", tr("Next scene"), lambda: window.shift_scene(1)),
        "previous": ("page up", tr("Previous scene"), lambda: window.shift_scene(-1)),
        "panel": ("p", tr("Show or hide the panel"), on_desk(lambda desk: desk.screen.toggle("plots"))),
        "theme": ("t", tr("Light or dark theme"), window.toggle_theme),
        "present": ("f5", tr("Presentation mode"), window.toggle_presentation),
        "help": ("h|f1", tr("Help"), lambda: setattr(window, "helping", not window.helping)),
        "quit": ("ctrl+q", tr("Quit"), window.quit),
    }
    return {name: Action(tuple(keys.split("|")), words, perform) for name, (keys, words, perform) in table.items()}


def _step(desk: "Desk") -> None:
    if not desk.session.has_future:
        desk.lab.later(desk.lab.editor.reassert)
    desk.lab.submit(SingleStep())


def _restart(desk: "Desk") -> None:
    desk.lab.later(desk.lab.editor.reassert)
    desk.lab.submit(Restart())


def _go_back(desk: "Desk") -> None:
    desk.lab.submit(Pause(True))
    desk.lab.later(lambda: desk.session.scrub(max(desk.session.position - desk.lab.world.settings.speed, 0)))


def _shift_speed(desk: "Desk", by: int) -> None:
    desk.lab.submit(SetSpeed(SPEEDS[min(max(SPEEDS.index(desk.session.speed) + by, 0), len(SPEEDS) - 1)]))


def _toggle_view(desk: "Desk") -> None:
    desk.screen.camera.flat = not desk.screen.camera.flat
    desk.lab.later(desk.screen.reframe)
