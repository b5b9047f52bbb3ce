"""[[probe]]: a new quantity."""

from functools import cached_property

from sandbox.formula.graph import Node
from sandbox.language import tr
from sandbox.scene.expression import Name, nodes
from sandbox.scene.fields import Identifier, Scalar
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world import components
from sandbox.world.drawing import Form, Tool
from sandbox.world.element import Element
from sandbox.world.formulas import bind
from sandbox.world.tracing import Tracer


class Probe(Element):
    class Keys(Entity):
        name: Identifier = key("By which it is read.", None, REQUIRED)
        value: Scalar = key("An expression of t and any quantities.", None, REQUIRED)
        unit: str = key("Shown beside its value.", None, "")

    tool = Tool(
        "Probe",
        Form.CLICK,
        "Click a body to give its speed a name. Then type any formula.",
        lambda drawn: {"value": f"{drawn.start.body}.speed" if drawn.row(drawn.start) else "energy.total"},
    )

    def read(self) -> None:
        block, world = self.block, self.world
        for entity, formula in zip(self.entities, bind(block, "value", self.spec.value), strict=True):
            name = world.names[entity]
            block.require(
                "name", name not in block.parameters, tr("'{name}' is also a parameter; rename one of them", name=name)
            )
            world.probes[name] = components.Probe(formula, self.spec.unit)

    @cached_property
    def is_chained(self) -> bool:
        """Whether its copies read numbered probes, which may be each other. Each is then traced alone."""
        return any(isinstance(part, Name) and part.holes and "." not in part.text for part in nodes(self.spec.value))

    @cached_property
    def value(self) -> Node:
        return Tracer(self.world.vocabulary, self.block, "value").trace(self.spec.value)
