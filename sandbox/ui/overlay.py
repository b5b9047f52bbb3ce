"""What is written over the scene: its title, the clock, the legend of solvers, and notices."""

from collections.abc import Collection

from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.loop import Loop
from sandbox.session.session import Session
from sandbox.ui.theme import Color, theme
from sandbox.ui.widgets import card, dot, draw_text, text_size, window_box
from sandbox.view.picture import ShownRun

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


def standing(shown_run: ShownRun, session: Session) -> tuple[str, Color]:
    is_alone = len(session.loop.solver_runs) == 1 and shown_run.loop is session.loop
    if failure := shown_run.solver_run.failure:
        return tr("diverged at {time}", time=clock_time(failure.time, session.loop)), theme.alarm
    if shown_run.solver_run.behind:
        return tr("catching up, {progress:.0%}", progress=session.progress_of(shown_run.solver_run)), theme.warning
    if shown_run.solver_run.solver and shown_run.solver_run.solver.is_approximate and shown_run.leads:
        return tr("approximate in a heap") if is_alone else tr("drawn solid; approximate in a heap"), theme.warning
    if shown_run.leads:
        return "" if is_alone else tr("drawn solid"), theme.muted
    if shown_run.twin:
        return tr("coincides with {twin}", twin=shown_run.twin), theme.muted
    if shown_run.solver_run.solver and shown_run.solver_run.solver.is_approximate:
        return tr(
            "approximate ghost, {metres} from {name}", metres=metres(shown_run.distance), name=session.loop.leader.name
        ), theme.warning
    return tr(
        "ghost, {metres} from {name}", metres=metres(shown_run.distance), name=session.loop.leader.name
    ), theme.text


def _ghost_legend(shown_runs: list[ShownRun], show: Collection[str], has_keys: bool) -> str:
    if len(shown_runs) < 2:
        return ""
    if "ghosts" not in show:
        return tr("The ghosts are hidden. X shows them.") if has_keys else ""
    if has_keys:
        return tr("A ghost is the same scene, worked out another way. It shows where it differs. X hides the ghosts.")
    return tr("A ghost is the same scene, worked out another way. It shows where it differs.")


def draw_heading(
    session: Session, shown_runs: list[ShownRun], show: Collection[str], time: float, opacity: float, has_keys: bool
) -> list[tuple[float, float, float, float]]:
    """Returns the room that it takes."""
    loop = session.loop
    if not ("title" in show or "clock" in show or ("legend" in show and shown_runs)):
        return []
    imgui.push_style_var(imgui.StyleVar_.alpha, opacity)
    with card("heading", (MARGIN, MARGIN)):
        if "title" in show:
            with text_size(23):
                draw_text(loop.build.setup.file.title)
        if "clock" in show:
            draw_text(f"t = {clock_time(time, loop)}", theme.muted)
        column = max((imgui.calc_text_size(each.label).x for each in shown_runs), default=0) + 44
        for shown_run in shown_runs if "legend" in show else ():
            dot((*shown_run.tint, opacity), filled=shown_run.leads)
            draw_text(shown_run.label)
            imgui.same_line(column)
            draw_text(*standing(shown_run, session))
        if "legend" in show and len(shown_runs) > 1:  # keeps the card from twitching as the figures change
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - imgui.get_style().item_spacing.y)
            imgui.dummy((column + imgui.calc_text_size(tr("ghost, 0.000 mm from {name}", name=loop.leader.name)).x, 0))
        if "legend" in show and (text := _ghost_legend(shown_runs, show, has_keys)):
            with text_size(13.5):
                draw_text(text, theme.muted, wrap=column + 190)
        box = window_box()
    imgui.pop_style_var()
    return [box]


def draw_pane_label(session: Session, shown_run: ShownRun, foot: tuple[float, float]) -> None:
    with card(f"pane {shown_run.label}", (foot[0], foot[1] - MARGIN), pivot=(0.5, 1)):
        dot(shown_run.tint)
        draw_text(shown_run.label)
        if not shown_run.leads:
            imgui.same_line()
            draw_text(*standing(shown_run, session))


def draw_notices(notices: list[str], area: tuple[float, float], above: float) -> None:
    if notices:
        with card("notices", (area[0] / 2, area[1] - above), pivot=(0.5, 1)):
            for notice in notices[-4:]:
                draw_text(notice, theme.warning, wrap=min(640, area[0] - 60))
