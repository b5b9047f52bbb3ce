"""What is written over the scene: its title, the clock, the legend of solvers, and notices."""

from collections.abc import Collection

from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import card, dot, text, text_size, window_box
from sandbox.view.picture import Runner

MARGIN = 14.0


def metres(distance: float) -> str:
    for unit, size in (("km", 1e3), ("m", 1.0), ("mm", 1e-3), ("µm", 1e-6)):
        if 0.9995 * size <= distance < 999.5 * size:
            return f"{distance / size:.3g} {unit}"
    return f"{distance:.2g} m"


def clock_time(time: float, loop: Loop, decimals: int = 2) -> str:
    duration = loop.build.world.settings.duration
    for unit, size in (("days", 86400.0), ("s", 1.0), ("ms", 1e-3)):
        if duration >= (5 * size if unit == "days" else size / 2):
            return f"{time / size:.{decimals}f} {unit}"
    return f"{time * 1e6:.{decimals}f} µs"


def standing(runner: Runner, session: Session) -> tuple[str, Color]:
    if failure := runner.lane.failure:
        return tr("diverged at {time}", time=clock_time(failure.time, session.loop)), theme.alarm
    if runner.lane.behind:
        return tr("catching up, {progress:.0%}", progress=session.progress_of(runner.lane)), theme.warning
    if runner.lane.solver and runner.lane.solver.is_approximate and runner.leads:
        return tr("drawn solid; approximate in a heap"), theme.warning
    if runner.leads:
        return tr("drawn solid"), theme.muted
    if runner.twin:
        return tr("coincides with {twin}", twin=runner.twin), theme.muted
    if runner.lane.solver and runner.lane.solver.is_approximate:
        return tr(
            "approximate ghost, {metres} from {name}", metres=metres(runner.distance), name=session.loop.leader.name
        ), theme.warning
    return tr("ghost, {metres} from {name}", metres=metres(runner.distance), name=session.loop.leader.name), theme.text


def _ghost_words(runners: list[Runner], show: Collection[str], has_keys: bool) -> str:
    if len(runners) < 2:
        return ""
    if "ghosts" not in show:
        return tr("The ghosts are hidden. X shows them.") if has_keys else ""
    if has_keys:
        return tr("A ghost is the same scene, worked out another way. It shows where it differs. X hides the ghosts.")
    return tr("A ghost is the same scene, worked out another way. It shows where it differs.")


def draw_heading(
    session: Session, runners: list[Runner], show: Collection[str], time: float, opacity: float, has_keys: bool
) -> list[tuple[float, float, float, float]]:
    """Returns the room that it takes."""
    loop = session.loop
    if not ("title" in show or "clock" in show or ("legend" in show and runners)):
        return []
    imgui.push_style_var(imgui.StyleVar_.alpha, opacity)
    with card("heading", (MARGIN, MARGIN)):
        if "title" in show:
            with text_size(23):
                text(loop.build.setup.file.title)
        if "clock" in show:
            text(f"t = {clock_time(time, loop)}", theme.muted)
        column = max((imgui.calc_text_size(runner.label).x for runner in runners), default=0) + 44
        for runner in runners if "legend" in show else ():
            dot((*runner.tint, opacity), filled=runner.leads)
            text(runner.label)
            imgui.same_line(column)
            text(*standing(runner, session))
        if "legend" in show and len(runners) > 1:  # keeps the card from twitching as the figures change
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - imgui.get_style().item_spacing.y)
            imgui.dummy((column + imgui.calc_text_size(tr("ghost, 0.000 mm from {name}", name=loop.leader.name)).x, 0))
        if "legend" in show and (words := _ghost_words(runners, show, has_keys)):
            with text_size(13.5):
                text(words, theme.muted, wrap=column + 190)
        box = window_box()
    imgui.pop_style_var()
    return [box]


def draw_pane_label(session: Session, runner: Runner, foot: tuple[float, float]) -> None:
    with card(f"pane {runner.label}", (foot[0], foot[1] - MARGIN), pivot=(0.5, 1)):
        dot(runner.tint)
        text(runner.label)
        if not runner.leads:
            imgui.same_line()
            text(*standing(runner, session))


def draw_notices(notices: list[str], area: tuple[float, float], above: float) -> None:
    if notices:
        with card("notices", (area[0] / 2, area[1] - above), pivot=(0.5, 1)):
            for notice in notices[-4:]:
                text(notice, theme.warning, wrap=min(640, area[0] - 60))
