"""The pygame window and its OpenGL context."""

import pygame

from sandbox.errors import RunError
from sandbox.render.context import NO_OPENGL, is_software, open_context

NO_DISPLAY = (
    "there is no display to open a window on. `sandbox record SCENE -o video.mp4` makes a video without one; "
    "on a server, `xvfb-run sandbox` gives it a virtual display."
)


class NoDisplayError(RunError):
    pass


class Display:
    def __init__(self) -> None:
        try:
            pygame.display.init()
        except pygame.error:
            raise NoDisplayError(NO_DISPLAY) from None
        if pygame.display.get_driver() in ("offscreen", "dummy"):
            pygame.display.quit()
            raise NoDisplayError(NO_DISPLAY)
        for attribute, value in (
            (pygame.GL_CONTEXT_MAJOR_VERSION, 3),
            (pygame.GL_CONTEXT_MINOR_VERSION, 3),
            (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
            (pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG, 1),  # macOS has no other core profile
            (pygame.GL_DEPTH_SIZE, 24),
        ):
            pygame.display.gl_set_attribute(attribute, value)
        # 720p, or a larger multiple of it on a dense screen
        growth = max(1.0, pygame.display.get_desktop_sizes()[0][1] // 540 / 2)
        size = round(1280 * growth), round(720 * growth)
        try:
            self.window = pygame.Window("Sandbox", size, opengl=True, resizable=True)
        except pygame.error as error:
            raise RunError(NO_OPENGL.format(cause=error)) from None
        self._title = ""
        self.window.minimum_size = 480, 320
        self.context = open_context(headless=False)
        self._speck = self.context.simple_framebuffer((1, 1))
        self.software, self._unshown = is_software(self.context), False
        pygame.key.start_text_input()

    @property
    def size(self) -> tuple[int, int]:
        """Asked for each frame, as moderngl's idea of the screen goes stale on a resize."""
        width, height = self.window.size
        return width, height

    @property
    def scale(self) -> float:
        """Pixels to one of ImGui's units. Panels grow once a window is well past 1080p."""
        return max(1.0, round(4 * min(self.size[0] / 1500, self.size[1] / 950)) / 4)

    def finish_frame(self) -> None:
        """Without a GPU it is shown only when the next is ready to draw, so that rasterising overlaps that work."""
        if self.software:
            self._unshown = True
            self._speck.use()  # moderngl has no flush, but turning to another target starts the work
            self._speck.clear()
        else:
            self.window.flip()

    def show_last(self) -> None:
        if self._unshown:
            self._unshown = False
            self.window.flip()

    def entitle(self, title: str) -> None:
        if title != self._title:
            self.window.title = self._title = title

    def close(self) -> None:
        self.context.release()
        self.window.destroy()
        pygame.display.quit()
