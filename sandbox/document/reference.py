"""What the inspector and editors need to know about a key, beyond its declaration."""

from typing import get_args

from sandbox.scene import fields, presentation

CHOICES = {"mode": ("3d", "2d"), "up": ("y", "z"), "shape": ("cylinder", "cone"), "combine": ("lesser", "product")}


def meaning_of(table: type[fields.Table], key: str) -> str | None:
    return table.meaning_of(key) or presentation.MEANINGS.get(key)


def is_flag(table: type[fields.Table], key: str) -> bool:
    annotation = table.model_fields[table.attributes()[key]].rebuild_annotation()
    return fields.Flag in (annotation, *get_args(annotation))
