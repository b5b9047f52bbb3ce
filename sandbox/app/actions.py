"""What each key and button does."""

from collections.abc import Callable, Mapping

from sandbox.app.open_scene import OpenScene
from sandbox.language import tr
from sandbox.session.commands import Pause, Restart, SetSpeed, SingleStep
from sandbox.ui.controls import Action
from sandbox.ui.transport import SPEEDS

ALWAYS = ("quit", "theme", "present", "gallery", "open")  # these need no scene


def key_actions(
    current: Callable[[], OpenScene | None], window: Mapping[str, Callable[[], object]]
) -> dict[str, Action]:
    """`window` has those that are its own to do, by name."""

    def on_scene(action: Callable[[OpenScene], object]) -> Callable[[], object]:
        return lambda: (scene := current()) and action(scene)

    def building(action: Callable[[OpenScene], object]) -> Callable[[], object]:
        return on_scene(lambda scene: "Build" in scene.tabs and action(scene))

    table: dict[str, tuple[str, str, Callable[[], object]]] = {
        "pause": (
            "space",
            tr("Pause or play"),
            on_scene(lambda scene: scene.context.submit(Pause(not scene.session.paused))),
        ),
        "step": ("right|.", tr("One step"), on_scene(_step)),
        "back": ("left|,", tr("Back a second"), on_scene(_go_back)),
        "restart": ("home|0", tr("Restart"), on_scene(_restart)),
        "slower": ("-|[-]", tr("Slower"), on_scene(lambda scene: _shift_speed(scene, -1))),
        "faster": ("+|=|[+]", tr("Faster"), on_scene(lambda scene: _shift_speed(scene, 1))),
        "view": ("v", tr("Flat or 3D view"), on_scene(_toggle_view)),
        "frame": ("f", tr("Frame the motion"), on_scene(lambda scene: scene.context.later(scene.screen.frame_motion))),
        "forces": ("a", tr("Force arrows on every body"), on_scene(lambda scene: scene.screen.toggle("forces"))),
        "ghosts": ("x", tr("Hide or show the ghosts"), on_scene(lambda scene: scene.screen.toggle("ghosts"))),
        "record": ("r", tr("Start or stop recording"), window["record"]),
        "export": ("e", tr("Export what was played"), window["export"]),
        "build": (
            "b",
            tr("Build"),
            on_scene(lambda scene: scene.show_tab("Scene" if scene.tab == "Build" else "Build")),
        ),
        "undo": ("ctrl+z", tr("Undo"), on_scene(lambda scene: scene.context.later(scene.context.editor.undo))),
        "redo": (
            "ctrl+y|ctrl+shift+z",
            tr("Redo"),
            on_scene(lambda scene: scene.context.later(scene.context.editor.redo)),
        ),
        "all": ("ctrl+a", tr("Select everything"), building(lambda scene: scene.clipboard.select_all())),
        "copy": ("ctrl+c", tr("Copy"), building(lambda scene: scene.clipboard.copy())),
        "cut": ("ctrl+x", tr("Cut"), building(lambda scene: scene.clipboard.cut())),
        "paste": ("ctrl+v", tr("Paste"), building(lambda scene: scene.clipboard.paste())),
        "duplicate": ("ctrl+d", tr("Duplicate"), building(lambda scene: scene.clipboard.duplicate())),
        "delete": ("delete|backspace", tr("Delete"), building(lambda scene: scene.clipboard.delete())),
        "finish": ("return", tr("Finish a polygon or a track"), on_scene(lambda scene: scene.builder.finish())),
        "open": ("ctrl+o", tr("Open a file"), window["open"]),
        "save": ("ctrl+s", tr("Save"), on_scene(lambda scene: scene.saver.save())),
        "save as": ("ctrl+shift+s", tr("Save under another name"), on_scene(lambda scene: scene.saver.ask())),
        "gallery": ("g", tr("Gallery"), window["gallery"]),
        "next": ("page down", tr("Next scene"), window["next"]),
        "previous": ("page up", tr("Previous scene"), window["previous"]),
        "panel": ("p", tr("Show or hide the panel"), on_scene(lambda scene: scene.screen.toggle("plots"))),
        "theme": ("t", tr("Light or dark theme"), window["theme"]),
        "present": ("f5", tr("Presentation mode"), window["present"]),
        "help": ("h|f1", tr("Help"), window["help"]),
        "quit": ("ctrl+q", tr("Quit"), window["quit"]),
    }
    return {name: Action(tuple(keys.split("|")), text, perform) for name, (keys, text, perform) in table.items()}


def _step(scene: OpenScene) -> None:
    if not scene.session.has_future:
        scene.context.later(scene.context.editor.reassert)
    scene.context.submit(SingleStep())


def _restart(scene: OpenScene) -> None:
    scene.context.later(scene.context.editor.reassert)
    scene.context.submit(Restart())


def _go_back(scene: OpenScene) -> None:
    scene.context.submit(Pause(True))
    scene.context.later(
        lambda: scene.session.scrub(max(scene.session.position - scene.context.world.settings.speed, 0))
    )


def _shift_speed(scene: OpenScene, by: int) -> None:
    scene.context.submit(SetSpeed(SPEEDS[min(max(SPEEDS.index(scene.session.speed) + by, 0), len(SPEEDS) - 1)]))


def _toggle_view(scene: OpenScene) -> None:
    scene.screen.camera.flat = not scene.screen.camera.flat
    scene.context.later(scene.screen.reframe)
