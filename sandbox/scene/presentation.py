"""The tables that say how a scene is shown. They never change its motion."""

from typing import Annotated

from pydantic import Field

from sandbox.scene.expression import Number
from sandbox.scene.fields import Flag, OneOrMore, Scalar, Table, Vector, one_of

USUAL_OVERLAYS = ("title", "clock", "legend", "notes", "ghosts", "trails", "hand")
ARROWS = ("forces", "velocity", "acceleration")
OVERLAYS = (*USUAL_OVERLAYS, "plots", *ARROWS, "inertia", "tension", "paths")
EQUATIONS = {  # each with its title on the derived sheet
    "motion": "Equations of motion",
    "lagrangian": "Lagrangian",
    "constraints": "Constraints",
    "forces": "Force balance",
}
MOST_CUES = 500  # notes, or shots
LONGEST_NOTE = 1000  # characters

MEANINGS = {
    "mode": "The opening view.",
    "up": "z lays the x-y plane down as a table top.",
    "azimuth": "The camera's angle round the vertical, in radians.",
    "elevation": "The camera's angle above the floor, in radians.",
    "zoom": "Above 1 is nearer.",
    "show": f"Overlays to switch on: {', '.join(OVERLAYS[len(USUAL_OVERLAYS) :])}.",
    "hide": f"Overlays to switch off, such as {', '.join(USUAL_OVERLAYS)}.",
    "follow": 'A body that the camera keeps in the middle, or "system" for the centre of mass.',
    "frame": 'A body, or "system": the view, trails and velocities are taken relative to it.',
    "turning": "Whether that frame turns too.",
    "center": "The point that the camera looks at.",
    "force_scale": "Metres of arrow for each newton. By default it adapts.",
    "text": "Words. {ball.speed:.2f} is a live value, and {{ is a brace.",
    "math": "A formula in LaTeX.",
    "equations": f"The scene's own derived equations: {', '.join(EQUATIONS)}.",
    "hold": "Seconds of frozen picture, before the shot begins.",
    "ease": "Seconds of video that the camera takes to get there.",
    "select": 'The body whose free-body diagram is drawn; "" for none.',
}
_UNITS = {"from": "s", "to": "s", "hold": "s", "ease": "s", "speed": "", "center": "m", "force_scale": "m/N"}

Overlays = Annotated[list[Annotated[str, one_of(*OVERLAYS)]], OneOrMore]
Words = Annotated[str, Field(max_length=LONGEST_NOTE)]


class _Shown(Table):
    @classmethod
    def unit_of(cls, key: str) -> str | None:
        return _UNITS.get(key, super().unit_of(key))


class Framing(_Shown):
    """What the opening view and a shot have in common."""

    follow: str | None = None
    center: Vector | None = None
    azimuth: Scalar | None = None
    elevation: Scalar | None = None
    zoom: Scalar | None = None
    show: Overlays = Field(default_factory=list)
    hide: Overlays = Field(default_factory=list)
    select: str | None = None


class ViewSettings(Framing):
    mode: Annotated[str, one_of("3d", "2d")] = "3d"
    up: Annotated[str, one_of("y", "z")] = "y"
    height: Scalar | None = None
    frame: str | None = None
    turning: Flag | None = None
    force_scale: Scalar | None = None


class Shot(Framing):
    start: Scalar = Field(Number(0.0), alias="from")
    speed: Scalar | None = None
    hold: Scalar = Number(0.0)
    ease: Scalar = Number(1.0)


class Note(_Shown):
    text: Words = ""
    math: Words = ""
    equations: Annotated[str, one_of(*EQUATIONS)] | None = None
    on: str | None = None
    at: Vector | None = None
    start: Scalar = Field(Number(0.0), alias="from")
    to: Scalar | None = None


class Presentation(Table):
    view: ViewSettings = Field(default_factory=ViewSettings)
    note: Annotated[tuple[Note, ...], OneOrMore, Field(max_length=MOST_CUES)] = ()
    shot: Annotated[tuple[Shot, ...], OneOrMore, Field(max_length=MOST_CUES)] = ()
