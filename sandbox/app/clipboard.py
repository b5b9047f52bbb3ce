"""What is done to the selection as a whole: copying, pasting, duplicating and deleting."""

from functools import partial

import numpy as np
import pygame

from sandbox.edit.copying import copied, paste
from sandbox.edit.references import delete
from sandbox.ui.context import ToolContext


class Clipboard:
    """Works between frames, as a large scene takes long. Only the window's thread may reach the system's."""

    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self._text, self._stride, self._count = "", np.zeros(3), 0  # so that each paste lands beside the one before
        self._on_system = ""  # as last seen
        self._is_shared = True

    def share(self) -> None:
        """Hands the system what has been copied since the last frame."""
        if not self._is_shared:
            self._is_shared, self._on_system = True, self._text
            pygame.scrap.put_text(self._text)

    def copy(self, cut: bool = False) -> None:
        def keep(names: list[str], stride: np.ndarray) -> None:
            self._text, self._stride, self._count = copied(self.context.world, names), stride, -cut
            self._is_shared = False

        if names := self.context.selection:
            self._on_system = pygame.scrap.get_text()
            self.context.later(partial(keep, names, self._beside()))

    def cut(self) -> None:
        self.copy(cut=True)
        self.delete()

    def paste(self) -> None:
        def add(outside: str | None, stride: np.ndarray) -> None:
            if outside is not None:
                self._text, self._stride, self._count = outside, stride, -1
            self._count += 1
            self._add(self._text, self._count * self._stride)

        before, self._on_system = self._on_system, pygame.scrap.get_text()
        self.context.later(partial(add, None if self._on_system == before else self._on_system, self._beside()))

    def duplicate(self) -> None:
        if names := self.context.selection:
            stride = self._beside()
            self.context.later(lambda: self._add(copied(self.context.world, names), stride))

    def delete(self) -> None:
        if names := self.context.selection:
            self.context.edit(lambda draft, world: delete(draft, world, *names))

    def select_all(self) -> None:
        self.context.select(
            [name for block in self.context.world.blocks for name in self.context.world.names_from(block)[:1]]
        )

    def _add(self, text: str, shift: np.ndarray) -> None:
        self.context.select(self.context.editor.change(lambda draft, world: paste(draft, world, text, shift)))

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
