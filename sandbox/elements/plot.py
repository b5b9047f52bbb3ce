"""[[plot]]: quantities against time, or against another."""

from typing import Annotated

from sandbox.scene.expression import Name
from sandbox.scene.fields import Captioned, Labelled, OneOrMore
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world import components
from sandbox.world.drawing import Form, Tool
from sandbox.world.element import Element
from sandbox.world.formulas import bind


class Plot(Element):
    class Keys(Entity):
        title: str = key("Shown as its heading.", None, "")
        x: Labelled = key("What to plot against.", None, Captioned("t", Name(("t",))))
        y: Annotated[list[Labelled], OneOrMore] = key("The quantities to plot.", None, REQUIRED, min_length=1)

    tool = Tool(
        "Plot",
        Form.CLICK,
        "Click a body to plot its speed in the Scene tab, or elsewhere for the energy.",
        lambda drawn: {"y": [f"{drawn.start.body}.speed" if drawn.row(drawn.start) else "energy.total"]},
    )

    def read(self) -> None:
        copies = zip(self._series("x", self.spec.x), *(self._series("y", given) for given in self.spec.y), strict=True)
        title = self.block.file.shown(self.spec.title)
        self.world.plots += [components.Plot(title, x, tuple(y)) for x, *y in copies]

    def _series(self, name: str, given: Captioned) -> list[components.Series]:
        # A bare name is labelled as filled in: ball{i+1}.x becomes ball3.x.
        return [
            components.Series(getattr(value.tree, "text", given.text), value)
            for value in bind(self.block, name, given.tree)
        ]
