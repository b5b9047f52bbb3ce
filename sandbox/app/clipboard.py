"""What is done to the selection as a whole: copying, pasting, duplicating and deleting."""

import numpy as np
import pygame

from sandbox.edit.copying import copied, paste
from sandbox.edit.draft import Draft
from sandbox.edit.references import delete
from sandbox.ui.context import ToolContext
from sandbox.world.world import World


class Clipboard:
    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self._last, self._stride, self._count = "", np.zeros(3), 0  # so that each paste lands beside the one before

    def copy(self) -> None:
        if names := self.context.selection:
            self._last, self._stride, self._count = copied(self.context.world, names), self._beside(), 0
            pygame.scrap.put_text(self._last)

    def cut(self) -> None:
        self.copy()
        self._count = -1
        self.delete()

    def paste(self) -> None:
        if (text := pygame.scrap.get_text()) != self._last:
            self._last, self._stride, self._count = text, self._beside(), -1
        self._count += 1
        self._add(text, self._count * self._stride)

    def duplicate(self) -> None:
        if names := self.context.selection:
            self._add(copied(self.context.world, names), self._beside())

    def delete(self) -> None:
        if names := self.context.selection:
            self.context.edit(lambda draft, world: delete(draft, world, *names))

    def select_all(self) -> None:
        self.context.select(
            [name for block in self.context.world.blocks for name in self.context.world.names_from(block)[:1]]
        )

    def _add(self, text: str, shift: np.ndarray) -> None:
        def add(draft: Draft, world: World) -> list[str]:
            return paste(draft, world, text, shift)

        self.context.later(lambda: self.context.select(self.context.editor.change(add)))

    def _beside(self) -> np.ndarray:
        context, world, right = self.context, self.context.world, self.context.plane.axes[0]
        bodies = world.bodies[
            np.array([world.body_rows[name] for name in context.selection if name in world.body_rows], int)
        ]
        along, reach = bodies.position @ right, bodies.extent.max(axis=1)
        width = (along + reach).max() - (along - reach).min() if len(bodies) else 0.0
        return context.plane.snapped(
            context.screen.picture, right * (width + context.screen.picture.stage.grid_spacing / 2)
        )
