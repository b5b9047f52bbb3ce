"""Naming, renaming and deleting entities, with everything that refers to them."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from sandbox.edit.draft import Draft
from sandbox.elements.pid import KEYS
from sandbox.errors import SceneError
from sandbox.scene.block import Block
from sandbox.scene.expression import Call, Name
from sandbox.scene.fields import Attachment, Captioned, listed
from sandbox.scene.parser import normalise
from sandbox.world.world import World

_REFERRING = ("between", "joins", "on", "value", "holds", "x", "y", *KEYS)
_FEWEST = {"between": 2, "y": 1}  # of a list that can do without some of its entries


def block_of(world: World, name: str) -> Block[Any]:
    if not world.ids.get(name):
        raise SceneError(f"'{name}' is no longer in the scene")
    return world.origin(world.ids[name])[0]


def fresh_name(world: World, stem: str) -> str:
    taken = world.ids.keys() | world.parameters.keys()
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)


def mentions(block: Block[Any], key: str, value: Any) -> set[str]:
    """Every name that a key's value refers to, in any copy."""
    filled = {text for name in _names(value) for text in (block.names(key, name) if name.holes else [name.text])}
    return {part for text in filled for part in text.split(".")[:-1] or [text]}


def _names(value: Any) -> Iterator[Name]:
    match value:
        case Name():
            yield value
        case Call(arguments=inner) | Attachment(body=inner) | Captioned(tree=inner):
            yield from _names(inner)
        case list() | tuple():
            for entry in value:
                yield from _names(entry)


def _referring(block: Block[Any]) -> Iterator[tuple[str, Any]]:
    return ((key, block.given(key)) for key in _REFERRING if key in block.spec.attributes())


def delete(draft: Draft, world: World, name: str) -> None:
    """Its whole table goes, and so does whatever cannot do without it."""
    doomed, gone = [block_of(world, name)], set[str]()
    while not gone >= (names := {name for block in doomed for name in world.names_from(block)}):
        gone = names
        doomed += [block for block in world.blocks if block not in doomed and _shortened(block, gone) is None]
    for block in (block for block in world.blocks if block not in doomed):
        for key, kept in (_shortened(block, gone) or {}).items():
            entries = listed(draft.read(block.location)[key])
            draft.set(block.location, key, [entries[index] for index in kept])
        if any(d.kind == block.kind and d.location < block.location for d in doomed):
            keep_numbers(draft, world, block)
    for block in sorted(doomed, key=lambda block: block.location, reverse=True):
        draft.remove(block.location)


def _shortened(block: Block[Any], gone: set[str]) -> dict[str, list[int]] | None:
    """The entries to keep of each list that loses some; None if the table cannot stay."""
    shortened = {}
    for key, value in _referring(block):
        if mentions(block, key, value) & gone:
            kept = [i for i, entry in enumerate(listed(value)) if not mentions(block, key, entry) & gone]
            if key not in _FEWEST or len(kept) < _FEWEST[key]:
                return None
            shortened[key] = kept
    return shortened


def keep_numbers(draft: Draft, world: World, block: Block[Any]) -> None:
    """Writes out the name of an unnamed table, whose number would otherwise go down."""
    if block.spec.name is None and (names := world.names_from(block)):
        index = "i"
        for letter, size in zip("jk", block.shape[1:], strict=False):
            index = f"({index})*{size} + {letter}"
        first = names[0].removeprefix(block.kind)
        draft.set(block.location, "name", f"{block.kind}{{{index} + {first}}}" if block.shape else names[0])


def rename(draft: Draft, world: World, name: str, new: str) -> str:
    """Returns the name of its first copy, as far as that can be told."""
    block = block_of(world, name)
    old, new = normalise(draft.read(block.location).get("name", name)), new or fresh_name(world, block.kind)
    # With `repeat`, the name's letters change wherever the same pieces stand round any braces.
    pieces, new_pieces = (re.split(r"\{[^{}]*\}", each) for each in (old, new))
    pattern = re.compile(r"(?<!\w)" + r"(\{[^{}]*\}|\d+)".join(map(re.escape, pieces)) + r"(?![\w{(])")

    def renamed(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(
                lambda found: "".join(map("".join, zip(new_pieces, [*found.groups(), ""], strict=False))), value
            )
        if isinstance(value, dict):
            return {key: renamed(entry) if key == "body" else entry for key, entry in value.items()}
        return [renamed(entry) for entry in value] if isinstance(value, list) else value

    names = set(world.names_from(block))
    for other in world.blocks:
        for key, value in _referring(other):
            if mentions(other, key, value) & names:
                draft.set(other.location, key, renamed(draft.read(other.location)[key]))
        if block.spec.name is None and other.kind == block.kind:
            keep_numbers(draft, world, other)
    draft.set(block.location, "name", new)
    return normalise(new)
