"""[[fluid]]: still liquid up to a level. It stores density·g·∫depth dV over what is under the level.

The slope of that energy is Archimedes' force, at the centroid of what is submerged.
"""

from collections.abc import Iterator

import numpy as np

from sandbox.formula.derivatives import loads, rate
from sandbox.formula.graph import ONE, Node
from sandbox.formula.laws import Account, Acts, Law, Stores, Term
from sandbox.formula.leaves import Body, Taken, parameter
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import REQUIRED, Entity, Members, key
from sandbox.world.body_quantities import spin_momentum
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.element import Element
from sandbox.world.figures import Figure, Water
from sandbox.world.immersion import Plane
from sandbox.world.solid import Solid


def _drawn(drawn: Drawing) -> Drawn:
    gravity = drawn.world.settings.gravity
    return {"level": -drawn.start.point @ gravity / (np.linalg.norm(gravity) or 1), "drag": 2}


class Fluid(Element):
    material = "water"

    class Keys(Entity):
        level: Scalar = key("The height of its surface, in metres.", "m", REQUIRED)
        density: Scalar = key("kg/m³.", "kg/m^3", 1000)
        drag: Scalar = key("N s/m, on a body that is wholly under; on others, by the share that is.", "N s/m", 0)
        on: Members | None = key("The set that it acts on; by default, every body that can move.")

    tool = Tool("Fluid", Form.CLICK, "Click at the level of its surface.", _drawn)

    def read(self) -> None:
        gravity = self.world.settings.gravity
        self.block.require("level", gravity.any(), tr("a fluid needs gravity, to tell which way is up"))
        self.strength = float(np.linalg.norm(gravity))
        self.up = -gravity / self.strength
        self.levels = self.block.number("level")
        self.densities, self.drags = self.block.not_negative("density"), self.block.not_negative("drag")

    def laws(self) -> Iterator[Term]:
        world, count = self.world, self.block.count
        sets = [world.moving] * count if self.spec.on is None else self.members("on", self.spec.on)
        for copy, members in enumerate(sets):
            density, drag = np.array([self.densities[copy], self.drags[copy]]) - self._layer_above(copy)
            for solid in world.elements_of(Solid):
                chosen = np.flatnonzero(np.isin(solid.rows_in_table, members) & ~solid.table.fixed)
                if len(chosen):
                    laws = self._laws(solid, chosen, self.levels[copy], density, drag)
                    yield Term(np.full(len(chosen), self.entities[copy]), laws)

    def _layer_above(self, copy: int) -> Floats:
        """The density and drag of the next fluid up, which reaches down through this one and is counted there."""
        layers = [(np.inf, 0.0, 0.0)]
        for other in self.world.elements_of(Fluid):
            if other.spec.on == self.spec.on:
                layers += zip(other.levels, other.densities, other.drags, strict=True)
        return np.array(min(layer for layer in layers if layer[0] > self.levels[copy])[1:])

    def _laws(self, solid: Solid, chosen: Ints, level: float, density: float, drag: float) -> list[Law]:
        whole, up = self.body(solid.rows_in_table), self.vector(self.up[None])
        taken = Taken(chosen)
        body, (moment, volume) = taken.owner(whole), taken.nodes(solid.immersed(whole, Plane(up, parameter(level))))
        laws: list[Law] = [Stores(parameter(density * self.strength) * moment)]
        if drag:
            submerged = -loads([(rate(moment), ONE)])[body].force.dot(up)
            laws += self._resistance(body, parameter(drag) * submerged / volume)
        return laws

    @staticmethod
    def _resistance(body: Body, drag: Node) -> Iterator[Law]:
        """Shared over the body as its mass is, so that it slows turning too."""
        per_mass: Vector = spin_momentum(body) * (1 / body.mass)
        for own, resisted in (*zip(body.velocity, body.velocity, strict=True), *zip(body.spin, per_mass, strict=True)):
            if not own.equals(0):
                yield Acts(own, -drag * resisted, Account.LOST)

    def figures(self) -> Iterator[Figure]:
        return (Water(entity, self.up, level) for entity, level in zip(self.entities, self.levels, strict=True))
