"""The keys of `[view]` with which a saved scene reopens as it looks now."""

from typing import Any

import numpy as np

from sandbox.scene.presentation import ARROW_UNITS, INSTRUMENTS, OVERLAYS, USUAL_OVERLAYS
from sandbox.session.commands import Aids, Pin
from sandbox.ui.screen import Screen


def view_keys(screen: Screen) -> dict[str, Any]:
    """Only those that differ from the scene's own, which may be expressions. None takes a key away."""
    story, dimensions = screen.story, screen.picture.stage.settings.dimensions
    own, chosen = _aid_keys(story.aids, dimensions), _aid_keys(screen.aids, dimensions)
    keys = {key: value for key, value in chosen.items() if value != own[key]}
    if keys.get("follow"):
        keys["center"] = None
    if len(story.shots) > 1:  # the camera and the overlays are then the shots' doing
        return keys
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
    return keys | screen.director.as_view(screen.picture.stage, screen.aids.follow)


def _aid_keys(aids: Aids, dimensions: int) -> dict[str, Any]:
    def end(pin: Pin) -> Any:
        at = [float(f"{part:.7g}") for part in np.round(pin.at[:dimensions], 15)]
        return {"body": pin.body, "at": at} if pin.body else at

    keys: dict[str, Any] = {"follow": aids.follow, "frame": aids.frame, "turning": aids.turning or None}
    keys |= {"strobe": aids.strobe} | {f"{quantity}_scale": aids.scales.get(quantity) for quantity in ARROW_UNITS}
    for kind in INSTRUMENTS:
        keys[f"{kind}s"] = [list(map(end, each.ends)) for each in aids.instruments if each.kind == kind] or None
    return keys
