"""Numbers as a program gives them: plain, as text with a unit, or as Pint's quantities."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.physics.bundle import Floats
from sandbox.scene.parser import constant
from sandbox.scene.units import as_typed


def in_si(name: str, given: Any, unit: str = "s") -> Any:
    """What is neither text nor a quantity is left for its user to judge."""
    given = as_typed(given)
    try:
        return constant(given, unit) if isinstance(given, str) else given
    except SceneError as error:
        raise SceneError(f"{name}: {error}") from None


def array_in_si(name: str, given: Any, unit: str = "s") -> Floats:
    """One NaN where it is not a list of numbers."""
    given = as_typed(given)
    if isinstance(given, list | tuple):
        given = [in_si(name, entry, unit) for entry in given]
    try:
        return np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        return np.full(1, np.nan)


def overrides(parameters: Mapping[str, Any]) -> dict[str, float | str]:
    return {name: as_typed(value) for name, value in parameters.items()}
