"""What analysis raises in place of a wrong answer."""

from sandbox.errors import SceneError


class OutOfReachError(SceneError):
    """Its words are a reason, which follows "This scene has no equations:" or the like."""
