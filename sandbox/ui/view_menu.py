"""The eye menu: the diagrams, what the camera follows, and the frame of reference."""

from dataclasses import replace

from imgui_bundle import imgui

from sandbox.language import phrase, tr
from sandbox.session.story import SYSTEM
from sandbox.ui.screen import Screen
from sandbox.ui.widgets import SMALL, choose, draw_text, figure, text_size, tip
from sandbox.view.stage import round_up

_ARROWS = {
    "forces": phrase("Forces on every body"),
    "slope": phrase("Weight split along a slope"),
    "inertia": phrase("The inertial force, −ma"),
    "velocity": phrase("Velocity"),
    "acceleration": phrase("Acceleration"),
    "momentum": phrase("Momentum"),
    "components": phrase("Components"),
}
_PICTURE = {
    "names": phrase("Names"),
    "axes": phrase("Axes and a scale bar"),
    "center": phrase("Centre of mass"),
    "zero": phrase("Zero of height"),
    "tension": phrase("Tension and compression"),
    "trails": phrase("The scene's own trails"),
    "paths": phrase("A trail for every body"),
    "ghosts": phrase("Other solvers' ghosts (X)"),
    "notes": phrase("The scene's notes"),
}
MOST_LISTED = 60  # bodies
INDENT, WIDTH = 72.0, 126.0


def draw_view_menu(screen: Screen) -> None:
    with text_size(SMALL):
        imgui.begin_group()
        _draw_switches(screen, _ARROWS)
        _draw_lock(screen)
        _draw_strobe(screen)
        imgui.end_group()
        imgui.same_line(spacing=18)
        imgui.begin_group()
        _draw_switches(screen, _PICTURE)
        imgui.end_group()
        imgui.separator()
        _draw_riding(screen)


def _draw_switches(screen: Screen, switches: dict[str, str]) -> None:
    for overlay, text in switches.items():
        if imgui.checkbox(tr(text), overlay in screen.show)[0]:
            screen.toggle(overlay)


def _draw_lock(screen: Screen) -> None:
    aids, scales = screen.aids, screen.annotations.arrows.scales
    imgui.begin_disabled(not (scales or aids.scales))
    if imgui.checkbox(tr("Lock the arrows' scale"), bool(aids.scales))[0]:
        screen.aids = replace(aids, scales={} if aids.scales else {q: float(f"{s:.3g}") for q, s in scales.items()})
    imgui.end_disabled()
    tip(tr("It then stays as it is, whatever you select, zoom or change"))


def _draw_strobe(screen: Screen) -> None:
    _draw_switches(screen, {"strobe": phrase("Strobe")})
    imgui.same_line()
    imgui.set_next_item_width(WIDTH - 20)
    intervals = [round_up(screen.loop.build.world.settings.duration / 500)]
    while len(intervals) < 7:
        intervals.append(round_up(1.5 * intervals[-1]))
    shown, *choices = (
        tr("every {interval} s", interval=figure(interval)) for interval in (screen.strobe_interval, *intervals)
    )
    if (picked := choose("##strobe", shown, choices)) is not None:
        screen.aids = replace(screen.aids, strobe=intervals[picked])
        screen.show.add("strobe")


def _draw_riding(screen: Screen) -> None:
    aids = screen.aids
    if (follow := _pick_body(screen, tr("Follow"), "follow", tr("nothing"), aids.follow)) != aids.follow:
        screen.aids, screen.follows_scene = replace(aids, follow=follow), True
    if (frame := _pick_body(screen, tr("Seen from"), "frame", tr("the ground"), aids.frame)) != aids.frame:
        screen.aids = replace(aids, frame=frame, turning=aids.turning and bool(frame))
    tip(tr("The view, trails and velocities are taken relative to it"))
    imgui.same_line()
    imgui.begin_disabled(not aids.frame)
    if imgui.checkbox(tr("Turning with it"), aids.turning)[0]:
        screen.aids = replace(aids, turning=not aids.turning)
    imgui.end_disabled()


def _pick_body(screen: Screen, text: str, name: str, nothing: str, chosen: str | None) -> str | None:
    world = screen.loop.build.world
    rows = [*[screen.selected_body] * bool(screen.selected_body), *world.moving[:MOST_LISTED].tolist()]
    choices: dict[str | None, str] = {None: nothing, SYSTEM: tr("the centre of mass")}
    choices |= {(body := world.names[world.bodies.entity[row]]): body for row in rows}
    imgui.align_text_to_frame_padding()
    draw_text(text)
    imgui.same_line(INDENT + 12)
    imgui.set_next_item_width(WIDTH + 30)
    picked = choose(f"##{name}", choices.get(chosen, chosen or ""), list(choices.values()))
    return chosen if picked is None else list(choices)[picked]
