"""Where things stand in a scene's text, so that a mistake can be pointed at."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.fields import fold

Location = tuple[str | int, ...]  # ("ball", 2, "mass"), ("run", "dt") or ("title",)

_HEADER = re.compile(r"\s*\[\[?\s*([^\W\d]\w*)\s*\]\]?\s*(?:#.*)?$")
_STRINGS = re.compile(r'''#[^\n]*|("""(?:\\.|[^\\])*?"{3,5}|\'{3}.*?\'{3,5})|"(?:\\.|[^\\"\n])*"|\'[^\'\n]*\'''', re.S)
_KEY = re.compile(r"""\s*["']?(\w+)["']?\s*=\s*(?:["']([^"']*))?""")


class Mistake(SceneError):
    """One that says where in the file it is."""

    location: Location = ()
    problem = ""


@dataclass(frozen=True)
class Source:
    label: str
    text: str

    @cached_property
    def bare_text(self) -> str:
        """With the insides of multi-line strings struck out, as a line of one may look like a header."""
        return _STRINGS.sub(lambda found: re.sub(".", "~", found[0]) if found[1] else found[0], self.text)

    @cached_property
    def _entries(self) -> dict[Location, tuple[int, str]]:
        """The line of each header and key, and the key's value where that is text."""
        entries: dict[Location, tuple[int, str]] = {}
        seen: Counter[str] = Counter()
        table: Location = ()
        for number, line in enumerate(self.bare_text.split("\n"), 1):
            if header := _HEADER.match(line):
                name = fold(header[1])
                table = (name, seen[name])
                seen[name] += 1
                entries[table] = number, ""
            elif key := _KEY.match(line):
                word = key[1] if table[:1] == ("params",) else fold(key[1])
                entries.setdefault((*table, word), (number, key[2] or ""))
        return entries

    def line(self, location: Location) -> int:
        """The line of the location or of the nearest table around it; 0 if there is none."""
        indexed = location if location[1:2] and isinstance(location[1], int) else (*location[:1], 0, *location[1:])
        for place in (indexed[:3], indexed[:2], location[:1]):
            if place in self._entries:
                return self._entries[place][0]
        return 0

    def error(self, location: Location, problem: object) -> Mistake:
        line = self.line(location)
        parts = [tr("{label}, line {line}", label=self.label, line=line) if line else self.label]
        if location[1:2] and isinstance(location[1], int):
            name = self._entries.get((*location[:2], "name"), (0, ""))[1]
            parts.append(
                f"[[{location[0]}]] " + (f"'{name}'" if name else tr("number {location}", location=location[1] + 1))
            )
        elif location:
            parts.append(f"[{location[0]}]" if location[1:] else f"'{location[0]}'")
        if keys := [key for key in location[1:] if isinstance(key, str)]:
            parts[-1] += tr(", key '{keys}'", keys=".".join(keys))
        mistake = Mistake(": ".join([*parts, str(problem)]))
        mistake.location, mistake.problem = location, str(problem)
        return mistake
