"""A sheet of equations as pictures. It is apart from what makes them, which is slow to import."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Typeset:
    sections: list[tuple[str, list[tuple[str, str, Any]]]]  # a title; and each equation's label, text and ink
    key: list[str]
    latex: str
    notices: list[str]
