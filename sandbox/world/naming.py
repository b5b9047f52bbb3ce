"""Entities' names, both ways round. Unnamed things may number a million, so theirs are spelt out only on demand."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from string import digits
from typing import Any, SupportsIndex, overload


class EntityNames(Sequence[str]):
    """By id. Each is a stem, followed by its number unless that is 0."""

    def __init__(self, stems: list[str], numbers: "array[int] | None" = None) -> None:
        self.stems, self.numbers = stems, array("i", [0]) * len(stems) if numbers is None else numbers

    def __len__(self) -> int:
        return len(self.stems)

    @overload
    def __getitem__(self, at: SupportsIndex) -> str: ...

    @overload
    def __getitem__(self, at: slice) -> "EntityNames": ...

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return EntityNames(self.stems[at], self.numbers[at])
        return f"{self.stems[at]}{number}" if (number := self.numbers[at]) else self.stems[at]

    def of(self, entities: list[int]) -> list[str]:
        stems, numbers = self.stems, self.numbers
        return [f"{stems[at]}{numbers[at]}" if numbers[at] else stems[at] for at in entities]

    def __iter__(self) -> Iterator[str]:
        return (f"{stem}{number}" if number else stem for stem, number in zip(self.stems, self.numbers, strict=True))

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, EntityNames) and (self.stems, self.numbers) == (other.stems, other.numbers)
        return is_alike or (isinstance(other, Sequence) and list(self) == list(other))


class EntityIds(Mapping[str, int]):
    """By name."""

    def __init__(self, names: EntityNames, given: dict[str, int]) -> None:
        self._names, self.given = names, given
        self._numbered: dict[str, array[int]] = {}  # each kind's unnamed entities, whose numbers rise

    def add(self, name: str) -> int:
        self._names.stems.append(name)
        self._names.numbers.append(0)
        return self.given.setdefault(name, len(self._names) - 1)

    def number(self, kind: str, entities: range) -> None:
        """Gives them the next numbers that no given name has."""
        names, earlier, own = (
            self._names,
            self._numbered.setdefault(kind, array("i")),
            slice(entities.start, entities.stop),
        )
        free = (
            each
            for each in count(names.numbers[earlier[-1]] + 1 if earlier else 1)
            if f"{kind}{each}" not in self.given
        )
        names.stems[own], names.numbers[own] = [kind] * len(entities), array("i", islice(free, len(entities)))
        earlier.extend(entities)

    def get(self, name: str, default: Any = None) -> Any:
        if name in self.given or not isinstance(name, str):
            return self.given.get(name, default)
        kind, key = name.rstrip(digits), lambda entity: (len(spelt := self._names[entity]), spelt)
        entities = self._numbered.get(kind, ())
        at = bisect_left(entities, (len(name), name), key=key)
        return entities[at] if at < len(entities) and self._names[entities[at]] == name else default

    def __getitem__(self, name: str) -> int:
        if (entity := self.get(name)) is None:
            raise KeyError(name)
        return int(entity)

    def __iter__(self) -> Iterator[str]:
        yield from self.given
        yield from (self._names[entity] for entities in self._numbered.values() for entity in entities)

    def __len__(self) -> int:
        return len(self.given) + sum(map(len, self._numbered.values()))
