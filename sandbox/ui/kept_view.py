"""The keys of `[view]` with which a saved scene reopens as it looks now."""

from typing import Any

import numpy as np

from sandbox.scene.presentation import ARROW_UNITS, INSTRUMENTS, OVERLAYS, USUAL_OVERLAYS
from sandbox.session.commands import Aids, Pin
from sandbox.session.story import SYSTEM
from sandbox.ui.screen import Screen
from sandbox.world.world import World


def view_keys(screen: Screen) -> dict[str, Any]:
    """Only those that differ from the scene's own, which may be expressions. None takes a key away."""
    story = screen.story
    own, chosen = (_aid_keys(aids, screen.loop.build.world) for aids in (story.aids, screen.aids))
    keys = {key: value for key, value in chosen.items() if value != own[key]}
    if keys.get("follow"):
        keys["center"] = None
    if len(story.shots) > 1:  # the camera and the overlays are then the shots' doing
        return keys
    keys |= {"center": None, "height": None} if screen.aids.whole else {}
    switches = story.shots[0].switches
    opening = {overlay for overlay in OVERLAYS if switches.get(overlay, overlay in USUAL_OVERLAYS)}
    shown = screen.show - {"plots"} | opening & {"plots"}
    if shown != opening or "strobe" in keys:
        hidden = [*USUAL_OVERLAYS, *["strobe"] * bool(screen.aids.strobe), *["plots"] * ("plots" in switches)]
        keys["show"] = [overlay for overlay in OVERLAYS if overlay in shown - set(USUAL_OVERLAYS)] or None
        keys["hide"] = [overlay for overlay in hidden if overlay not in shown] or None
    selected = screen.selected if screen.selected_body else None
    if selected != story.shots[0].selected and not screen.building:
        keys["select"] = selected
    return keys | screen.director.as_view(screen.picture.stage, chosen["follow"])


def _aid_keys(aids: Aids, world: World) -> dict[str, Any]:
    """A body that has since been deleted is left out, or the file would not open."""

    def end(pin: Pin) -> Any:
        at = [float(f"{part:.7g}") for part in np.round(pin.at[: world.settings.dimensions], 15)]
        return {"body": pin.body, "at": at} if pin.body in world.body_rows else at

    follow, frame = (name if name in (SYSTEM, *world.body_rows) else None for name in (aids.follow, aids.frame))
    keys: dict[str, Any] = {"follow": follow, "frame": frame, "turning": (frame and aids.turning) or None}
    keys |= {"strobe": aids.strobe} | {f"{quantity}_scale": aids.scales.get(quantity) for quantity in ARROW_UNITS}
    for kind in INSTRUMENTS:
        keys[f"{kind}s"] = [list(map(end, each.ends)) for each in aids.instruments if each.kind == kind] or None
    return keys
