"""OpenGL contexts and shader programs."""

import sys
from functools import cache
from typing import Any

import moderngl

from sandbox.errors import RunError
from sandbox.resources import shipped

NO_OPENGL = (
    "OpenGL 3.3 is not available ({cause}). Update the graphics driver; on Debian or Ubuntu, "
    "`sudo apt install libgl1 libegl1 libgl1-mesa-dri` adds one that needs no GPU. "
    "`sandbox run` and `sandbox compare` work without OpenGL."
)


def open_context(headless: bool) -> moderngl.Context:
    """The context of the window that was just opened, or one that needs no window and on Linux no display."""
    options: dict[str, Any] = {}
    if sys.platform == "linux":
        # The unversioned names that moderngl tries first exist only with development packages.
        options = {"libgl": "libGL.so.1"} | (
            {"backend": "egl", "libegl": "libEGL.so.1"} if headless else {"libx11": "libX11.so.6"}
        )
    try:
        context = moderngl.create_context(330, standalone=headless, **options)
    except Exception as error:  # glcontext raises a bare Exception
        raise RunError(NO_OPENGL.format(cause=error)) from None
    context.gc_mode = "context_gc"
    return context


def is_software(context: moderngl.Context) -> bool:
    return any(
        word in context.info["GL_RENDERER"].lower() for word in ("llvmpipe", "softpipe", "software", "basic render")
    )


def image(context: moderngl.Context, size: tuple[int, int], smooth: bool = True) -> moderngl.Framebuffer:
    """To draw in, and then to read as the texture `extra`."""
    texture = context.texture(size, 4)
    texture.repeat_x = texture.repeat_y = False
    texture.filter = (moderngl.LINEAR, moderngl.LINEAR) if smooth else (moderngl.NEAREST, moderngl.NEAREST)
    target = context.framebuffer(texture)
    target.extra = texture
    return target


class Flush:
    """Sets the drawing going, so that without a GPU it is rasterised while the next frame is prepared."""

    def __init__(self, context: moderngl.Context) -> None:
        self._speck = context.simple_framebuffer((1, 1))

    def __call__(self) -> None:
        self._speck.use()  # moderngl has no flush, but turning to another target starts the work
        self._speck.clear()


@cache
def _source(name: str) -> str:
    return (shipped("assets") / "shaders" / name).read_text(encoding="utf-8")


def program(context: moderngl.Context, vertex: str, fragment: str, *defines: str) -> moderngl.Program:
    head = "\n".join(
        [
            "#version 330 core",
            *(f"#define {define}" for define in defines),
            _source("common.glsl"),
            _source("studio.glsl"),
        ]
    )
    return context.program(
        vertex_shader=head + _source(f"{vertex}.vert"), fragment_shader=head + _source(f"{fragment}.frag")
    )
