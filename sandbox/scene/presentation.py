"""The tables that say how a scene is shown. They never change its motion."""

from typing import Annotated

from pydantic import Field

from sandbox.scene.expression import Number
from sandbox.scene.fields import Scalar, Table, one_of

MEANINGS = {
    "mode": "The opening view.",
    "up": "z lays the x-y plane down as a table top.",
    "azimuth": "The camera's angle round the vertical, in radians.",
    "elevation": "The camera's angle above the floor, in radians.",
    "zoom": "Above 1 is nearer.",
}


class ViewSettings(Table):
    mode: Annotated[str, one_of("3d", "2d")] = "3d"
    up: Annotated[str, one_of("y", "z")] = "y"
    azimuth: Scalar | None = None
    elevation: Scalar | None = None
    zoom: Scalar = Number(1.0)


class Presentation(Table):
    view: ViewSettings = Field(default_factory=ViewSettings)
