"""The pygame window and its OpenGL context."""

import pygame

from sandbox.app import sdl
from sandbox.errors import RunError
from sandbox.language import phrase, tr
from sandbox.render.context import NO_OPENGL, Flush, is_software, open_context

NO_DISPLAY = phrase(
    "there is no display to open a window on. `sandbox record SCENE -o video.mp4` makes a video "
    "without one; on a server, `xvfb-run sandbox` gives it a virtual display."
)
USUAL_SIZE, SMALLEST_SIZE = (1280, 720), (640, 400)  # in points, which the system's display scaling makes pixels
TITLE_BAR = 32  # points
LARGE_TYPE = 1.5
LEAST_UNITS = {True: (980, 480), False: (640, 480)}  # the room that the controls need, with the panel and without


class NoDisplayError(RunError):
    pass


def opening_size(desktop: tuple[int, int], usable: tuple[int, int]) -> tuple[int, int]:
    """720p; a multiple of it on a dense screen that the system does not scale; and no more than there is room for."""
    growth, title_bar = max(1.0, desktop[1] // 540 / 2), TITLE_BAR * (usable != desktop)  # a bare X server has none
    return min(round(USUAL_SIZE[0] * growth), usable[0]), min(round(USUAL_SIZE[1] * growth), usable[1] - title_bar)


class Display:
    def __init__(self) -> None:
        try:
            pygame.display.init()
        except pygame.error:
            raise NoDisplayError(tr(NO_DISPLAY)) from None
        if pygame.display.get_driver() in ("offscreen", "dummy"):
            pygame.display.quit()
            raise NoDisplayError(tr(NO_DISPLAY))
        for attribute, value in (
            (pygame.GL_CONTEXT_MAJOR_VERSION, 3),
            (pygame.GL_CONTEXT_MINOR_VERSION, 3),
            (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
            (pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG, 1),  # macOS has no other core profile
            (pygame.GL_DEPTH_SIZE, 24),
        ):
            pygame.display.gl_set_attribute(attribute, value)
        size = opening_size(pygame.display.get_desktop_sizes()[0], sdl.usable_size())
        try:
            self.window = pygame.Window("Sandbox", size, opengl=True, resizable=True, allow_high_dpi=True)
        except pygame.error as error:
            raise RunError(NO_OPENGL.format(cause=error)) from None
        self._title = ""
        self.window.minimum_size = SMALLEST_SIZE
        self.context = open_context(headless=False)
        self._flush = Flush(self.context)
        self.software = is_software(self.context)
        self.unshown_size: tuple[int, int] | None = None  # of a frame that is drawn but not yet shown
        pygame.display.set_allow_screensaver(True)
        if not self.software:
            sdl.wait_for_vsync()

    @property
    def size(self) -> tuple[int, int]:
        """In pixels. Asked for each time, as moderngl's idea of the screen goes stale on a resize."""
        width, height = sdl.drawable_size()
        return max(width, 1), max(height, 1)

    @property
    def density(self) -> float:
        """Pixels to a point: 2 on a Retina screen, and 1.5 where Windows scales by 150 %."""
        return self.size[0] / max(self.window.size[0], 1)

    def scale(self, large_type: bool, has_panel: bool) -> float:
        """Pixels to one of ImGui's units. Panels grow in a window well past 1080p, and shrink to fit a small one."""
        (width, height), (least_width, least_height) = self.window.size, LEAST_UNITS[has_panel]
        wanted = max(1.0, round(4 * min(width / 1500, height / 950)) / 4) * (LARGE_TYPE if large_type else 1)
        fitting = int(20 * min(width / least_width, height / least_height)) / 20  # in steps: each size needs new glyphs
        return self.density * max(min(wanted, fitting), 0.05)

    def clear(self, color: tuple[float, float, float, float]) -> None:
        self.context.screen.use()
        self.context.screen.clear(color=color, viewport=(0, 0, *self.size))

    def finish_frame(self) -> None:
        """It is shown by `show_last`. Until then it can be read back."""
        self.unshown_size = self.size
        self._flush()

    def show_last(self) -> None:
        if self.unshown_size:
            self.unshown_size = None
            self.window.flip()

    def entitle(self, title: str) -> None:
        if title != self._title:
            self.window.title = self._title = title

    def close(self) -> None:
        self.context.release()
        self.window.destroy()
        pygame.display.quit()
