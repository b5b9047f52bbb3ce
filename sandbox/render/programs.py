"""Shader programs, compiled once for each context. Without a GPU, each takes a tenth of a second."""

from typing import Any

import moderngl

from sandbox.render.context import program

Shader = tuple[str, ...]  # vertex, fragment, defines


def ready_program(context: moderngl.Context, shader: Shader, uniforms: dict[str, Any]) -> moderngl.Program:
    """With those of the uniforms set that it uses."""
    context.extra = compiled = context.extra or {}
    if shader not in compiled:
        compiled[shader] = program(context, *shader), {}
    shading, known = compiled[shader]
    for name, value in uniforms.items():
        if known.get(name) != value and shading.get(name, None) is not None:
            known[name] = shading[name] = value
    return shading
