"""A whole scene file's schema: its settings, and a list of tables for each element."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import create_model

from sandbox.elements import ELEMENTS
from sandbox.scene.fields import OneOrMore, Table
from sandbox.scene.settings import Parameter, Settings

if TYPE_CHECKING:
    Document = Settings
else:
    _TABLES = {kind: (Annotated[tuple[element.Keys, ...], OneOrMore], ()) for kind, element in ELEMENTS.items()}
    Document = create_model("Document", __base__=Settings, **_TABLES)


def table_class(name: str) -> type[Table]:
    """The schema of a top-level table, by its name in the file."""
    annotation: Any = Document.model_fields[name].annotation
    if name == "params":
        return Parameter
    return annotation if isinstance(annotation, type) else annotation.__args__[0]
