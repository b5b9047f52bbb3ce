"""What the inspector and editors need to know about a key, beyond its declaration."""

from typing import get_args

from sandbox.scene import fields

CHOICES = {"mode": ("3d", "2d"), "up": ("y", "z"), "shape": ("cylinder", "cone"), "combine": ("lesser", "product")}


def is_flag(table: type[fields.Table], key: str) -> bool:
    annotation = table.model_fields[table.attributes()[key]].rebuild_annotation()
    return fields.Flag in (annotation, *get_args(annotation))
