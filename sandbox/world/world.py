"""The World: a scene at given parameter values, as elements and the laws that they make."""

from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.laws import Pairs, Term
from sandbox.physics.bundle import Floats
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides
from sandbox.world.absence import among_present, take_out, where_present
from sandbox.world.colliders import apart
from sandbox.world.components import BodyTable, DriveTable, JointTable, LookTable, Points, ground
from sandbox.world.electromagnetism import electromagnetism
from sandbox.world.element import Element
from sandbox.world.entities import Entities
from sandbox.world.fields import field_terms
from sandbox.world.figures import Figure
from sandbox.world.looks import look_table, read_look
from sandbox.world.quantities import Vocabulary
from sandbox.world.situation import AS_WRITTEN, POSE_ROWS, Actions, Situation
from sandbox.world.solid import Solid
from sandbox.world.store import ComponentStore
from sandbox.world.time_formulas import at_time

FEW_COPIES = 100  # of a table, which then take less memory than a view of them takes time


class World(ComponentStore):
    vocabulary: Vocabulary

    def __init__(
        self, file: SceneFile, overrides: Overrides, situation: Situation = AS_WRITTEN, entities: Entities | None = None
    ) -> None:
        super().__init__(file, overrides, situation, entities)
        self.vocabulary, entities = Vocabulary(self, lambda: self.field_terms), self.entities

        def read(solid: bool) -> list[Any]:
            chosen = (b for b in self.blocks if b.count and issubclass(b.spec.element, Solid) == solid)
            return [self._elements.setdefault(b, b.spec.element(b, self, entities.ids(b))) for b in chosen]

        self.solids: list[Solid] = read(solid=True)
        self.bodies = BodyTable.concatenate([ground(), *(solid.table for solid in self.solids)])
        self.body_rows = dict(zip(self.names_in(self.bodies), range(len(self.bodies)), strict=True))
        last = 1
        for solid in self.solids:
            first, last = last, last + solid.block.count
            if last - first > FEW_COPIES:
                solid.share(self.bodies[first:last])
            self.outlines |= dict(enumerate(solid.geometry.outlines, first))
        others: list[Element] = read(solid=False)
        self.elements: list[Element] = [*self.solids, *others]
        self.link_parts = [each.links for each in others if each.links is not None]
        self.joints = JointTable.concatenate([each.joints for each in others if each.joints is not None])
        self.joint_points = Points.concatenate([each.joint_points for each in others if each.joint_points is not None])
        self.landmarks = Points.concatenate([each.landmarks for each in others if each.landmarks is not None])
        self.drives = DriveTable.concatenate([each.drives for each in others if each.drives is not None])
        for element in self.elements:
            element.connect()
        for element in electromagnetism(self):
            self.elements.append(self._elements.setdefault(element.block, element))
        if (given := self.bodies.given & self.bodies.collide).any():
            self.contact_rules.append(apart(np.flatnonzero(given), np.flatnonzero(self.bodies.fixed)))
        for block in self.blocks:  # finds their mistakes now
            read_look(block)
        self.present = np.ones(len(self.names), dtype=bool)
        for element in (*self.solids, *others):
            self.present[element.entities] = element.is_active
        if not self.present.all():
            _ = self.size  # of the whole scene, so that tolerances stay as they are
            take_out(self)

    @cached_property
    def looks(self) -> LookTable:
        return look_table(self.entities)

    @cached_property
    def field_terms(self) -> list[Term | Pairs]:
        return [among_present(self, term) for term in field_terms(self)]

    @cached_property
    def terms(self) -> list[Term | Pairs]:
        """All the physics of the scene but contact."""
        own = (term for element in self.elements for term in element.located_terms)
        given = (each.term(self.bodies, self.lent_mass, self.size) for each in self.given_motions)
        return [*self.field_terms, *own, *given, *(each.term for each in self.changing_masses)]

    @cached_property
    def switches(self) -> list[tuple[Any, Any]]:
        """Each with its term."""
        located = (element.located for element in self.elements)
        counters = [(term, each) for term in self.terms if isinstance(term, Term) for each in term.counters]
        return [(term, switch) for terms in located for term, switches in terms for switch in switches] + counters

    @property
    def guides(self) -> list[Floats]:
        """What bodies are held to besides joints: the tracks of beads, and a sample of each given motion."""
        time = self.settings.duration / np.pi
        samples = (at_time([*each.position, *each.rotation], len(each.entities), time) for each in self.given_motions)
        return [self.tables, np.concatenate([np.zeros((0, 6)), *samples])]

    @cached_property
    def figures(self) -> list[Figure]:
        return [
            figure for element in self.elements if self.present[element.entities].any() for figure in element.figures()
        ]

    @cached_property
    def conditions(self) -> list[tuple[int, list[Node]]]:
        """Of the events, in the order of the state's."""
        return [
            (each.block.count, [where_present(self.present[each.entities], each.condition, -1)])
            for each in self._watched
        ]

    @cached_property
    def _watched(self) -> list[Element]:
        return [each for each in self.elements if each.is_watched]

    @cached_property
    def events(self) -> list[Actions]:
        """What each does."""
        return [actions for each in self._watched for actions in each.actions()]

    @cached_property
    def can_change(self) -> bool:
        """Whether events add, remove or set anything."""
        return any(actions.changes_scene for actions in self.events)

    @cached_property
    def kept_poses(self) -> list[tuple[int, int]]:
        """Each entity that may be added, with each body that it acts on."""
        kept = list[tuple[int, int]]()
        for entity in sorted({entity for actions in self.events for entity in actions.added}):
            terms = [term for term in self.element(entity)[0].terms if isinstance(term, Term)]
            rows = (
                np.broadcast_to(body.rows, len(term))[term.entity == entity]
                for term in terms
                for body in term.loads
                if not body.is_controller
            )
            kept += [(entity, row) for row in np.unique(np.concatenate([np.zeros(0, int), *rows])).tolist()]
        return kept

    @property
    def order_rows(self) -> int:
        return len(self.inputs) + POSE_ROWS * len(self.kept_poses)
