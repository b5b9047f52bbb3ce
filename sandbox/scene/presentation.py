"""The tables that say how a scene is shown. They never change its motion."""

from typing import Annotated

from pydantic import Field

from sandbox.scene.fields import End, Flag, OneOrMore, Scalar, Table, Vector, one_of
from sandbox.scene.keys import key

USUAL_OVERLAYS = ("title", "clock", "legend", "notes", "ghosts", "trails", "hand")
ARROWS = ("forces", "velocity", "acceleration", "momentum", "components", "slope")
LANDMARKS = ("names", "axes", "center", "zero")
OVERLAYS = (*USUAL_OVERLAYS, "plots", *ARROWS, "inertia", "tension", "paths", "strobe", *LANDMARKS, "stopwatch")
ARROW_UNITS = {"force": "N", "velocity": "m/s", "acceleration": "m/s²", "momentum": "kg m/s"}
INSTRUMENTS = {"ruler": 2, "protractor": 3, "photogate": 2}  # and how many ends each has
MOST_INSTRUMENTS = 8  # of each kind
EQUATIONS = {  # each with its title on the derived sheet
    "motion": "Equations of motion",
    "lagrangian": "Lagrangian",
    "constraints": "Constraints",
    "forces": "Force balance",
}
MOST_CUES = 500  # notes, or shots
LONGEST_NOTE = 1000  # characters

Overlays = Annotated[list[Annotated[str, one_of(*OVERLAYS)]], OneOrMore]
Instruments = Annotated[list[list[End]], Field(max_length=MOST_INSTRUMENTS)]
NoteText = Annotated[str, Field(max_length=LONGEST_NOTE)]


class Framing(Table):
    """What the opening view and a shot have in common."""

    follow: str | None = key('A body that the camera keeps in the middle, or "system" for the centre of mass.')
    center: Vector | None = key("The point that the camera looks at.", "m")
    azimuth: Scalar | None = key("The camera's angle round the vertical.", "rad")
    elevation: Scalar | None = key("The camera's angle above the floor.", "rad")
    zoom: Scalar | None = key("Above 1 is nearer.", "")
    show: Overlays = key(f"Overlays to switch on: {', '.join(OVERLAYS[len(USUAL_OVERLAYS) :])}.", None, [])
    hide: Overlays = key(f"Overlays to switch off, such as {', '.join(USUAL_OVERLAYS)}.", None, [])
    select: str | None = key('The body whose free-body diagram is drawn; "" for none.')


class ViewSettings(Framing):
    mode: Annotated[str, one_of("3d", "2d")] = key("The opening view.", None, "3d")
    up: Annotated[str, one_of("y", "z")] = key("z lays the x-y plane down as a table top.", None, "y")
    height: Scalar | None = key("How much of the scene the picture takes in, from top to bottom.", "m")
    frame: str | None = key('A body, or "system": the view, trails and velocities are taken relative to it.')
    turning: Flag | None = key("Whether that frame turns too.")
    force_scale: Scalar | None = key("Metres of arrow for each newton. By default it suits the motion.", "m/N")
    velocity_scale: Scalar | None = key("Metres of arrow for each m/s.", "s")
    acceleration_scale: Scalar | None = key("Metres of arrow for each m/s².", "s^2")
    momentum_scale: Scalar | None = key("Metres of arrow for each kg m/s.", "s/kg")
    strobe: Scalar | None = key("Seconds between strobe images. Giving it switches them on.", "s")
    rulers: Instruments = key("Each is a list of two ends.", "m", [])
    protractors: Instruments = key("Each is a list of three ends, with the corner in the middle.", "m", [])
    photogates: Instruments = key("Each is a list of the two ends of its beam.", "m", [])


class Shot(Framing):
    start: Scalar = key("The scene's time at which it begins.", "s", 0, alias="from")
    speed: Scalar | None = key("How fast time runs from then on: 0.25 is slow motion.", "")
    hold: Scalar = key("Seconds of frozen picture, before the shot begins.", "s", 0)
    ease: Scalar = key("Seconds of video that the camera takes to get there.", "s", 1)


class Note(Table):
    text: NoteText = key("Words. {ball.speed:.2f} is a live value, and {{ is a brace.", None, "")
    math: NoteText = key("A formula in LaTeX.", None, "")
    equations: Annotated[str, one_of(*EQUATIONS)] | None = key(
        f"The scene's own derived equations: {', '.join(EQUATIONS)}."
    )
    on: str | None = key('The body that it points to, or "system".')
    at: Vector | None = key("The place that it points to.", "m")
    start: Scalar = key("The scene's time at which it appears.", "s", 0, alias="from")
    to: Scalar | None = key("The scene's time at which it goes.", "s")


class Presentation(Table):
    view: ViewSettings = Field(default_factory=ViewSettings)
    note: Annotated[tuple[Note, ...], OneOrMore, Field(max_length=MOST_CUES)] = ()
    shot: Annotated[tuple[Shot, ...], OneOrMore, Field(max_length=MOST_CUES)] = ()
