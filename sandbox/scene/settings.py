"""The tables that a scene file has one of. Its others are those of the elements."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sandbox.scene.fields import Flag, OneOrMore, Scalar, Scalars, Table, Vector, Word, one_of
from sandbox.scene.keys import REQUIRED, key
from sandbox.scene.presentation import Presentation

FORMAT = 2
MOST_PARAMETERS = 10_000
TABS = ("scene", "measure", "solvers", "model", "build")


class Parameter(Table):
    value: Flag = key("A number, or an expression of other parameters.", None, REQUIRED)
    min: Scalar | None = key("The slider's low end.")
    max: Scalar | None = key("The slider's high end.")
    unit: str = key("Shown beside its value.", None, "")
    label: str = key("Shown beside the slider.", None, "")


class WorldSettings(Table):
    dimensions: int = Field(default=2, ge=2, le=3, description="2 or 3.")
    gravity: Vector | None = key("A vector, in m/s². By default 9.81 along −y.", "m/s^2")
    zero_height: Scalar | None = key("The height at which potential energy is zero: 0 by default.", "m")
    gravitation: Scalar = key("The constant G of attraction between all bodies.", "N m^2/kg^2", 0)
    electric: Vector | None = key("The field, in V/m. It may use t, and `self` for the charged body.", "V/m")
    magnetic: Scalars | None = key("The field, in teslas: in 2D one number, along z. It may use t and `self`.", "T")
    collisions: Flag = key("Whether anything can touch.", "", True)
    combine: Annotated[str, one_of("lesser", "product")] = key(
        "A pair's friction and restitution: the lesser of those stated, or the product, as in pymunk.", None, "lesser"
    )


class RunSettings(Table):
    dt: Scalar = key("The step, in seconds.", "s", 1 / 240)
    duration: Scalar = key("Seconds that a run lasts, and that plots show.", "s", 10)
    speed: Scalar = key("Scene seconds for each second of play.", "", 1)
    solvers: Annotated[list[str], OneOrMore, Field(min_length=1)] | None = key("Such as auto, pymunk or verlet@0.001.")


class PymunkSettings(Table):
    iterations: Scalar | None = key("Of pymunk's solver in each step: 10 by default.", "")
    error_bias: Scalar | None = key("The share of a joint's error left after a second. 0 mends it at once.", "")
    collision_slop: Scalar | None = key("The overlap that pymunk allows, in metres.", "m")


class Method(Table):
    name: Word = key("By which it is a solver.", None, REQUIRED)
    a: list[Vector] | None = key("A Runge-Kutta tableau's matrix.", "")
    b: Vector | None = key("A Runge-Kutta tableau's weights.", "")
    weights: Vector | None = key("Of a composition of Verlet steps.", "")


class Lesson(Table):
    paused: bool | None = key("Whether the window opens with time stopped.")
    steps: Annotated[list[str], OneOrMore] = key(
        "What students are to do, shown one at a time. In the window, part them with |.", None, ()
    )
    hidden: Annotated[list[str], OneOrMore] = key("Parameters whose values students are to find.", None, ())
    tabs: Annotated[list[Annotated[str, one_of(*TABS)]], OneOrMore, Field(min_length=1)] = key(
        "Those that the window offers: scene, measure, solvers, model and build.", None, TABS
    )


def _bare_value(entry: Any) -> Any:
    return entry if isinstance(entry, dict) else {"value": entry}


class Settings(Presentation):
    format: int = Field(default=FORMAT, description="The version of the file format.")
    title: str = key("Shown as its heading.", None, "")
    description: str = key("What the scene shows.", None, "")
    suggestion: str = key("Something to try.", None, "", alias="try")
    seed: int = Field(default=0, ge=0, description="Sets what random() gives.")
    params: dict[str, Annotated[Parameter, BeforeValidator(_bare_value)]] = Field(
        default_factory=dict, max_length=MOST_PARAMETERS
    )
    world: WorldSettings = Field(default_factory=WorldSettings)
    run: RunSettings = Field(default_factory=RunSettings)
    pymunk: PymunkSettings = Field(default_factory=PymunkSettings)
    lesson: Lesson = Field(default_factory=Lesson)
    method: Annotated[tuple[Method, ...], OneOrMore] = ()
