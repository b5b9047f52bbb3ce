"""Turns expressions of quantities into Programs."""

from collections.abc import Iterable, Sequence

import numpy as np

from sandbox.errors import SceneError
from sandbox.physics.measure import ACCELERATION
from sandbox.physics.model import Laws
from sandbox.physics.program import OPERATIONS, Program
from sandbox.scene.expression import Name, Number
from sandbox.scene.source import Mistake
from sandbox.world.components import Formula
from sandbox.world.quantities import Meaning, Measurement, Vocabulary


class Assembler:
    """Each distinct constant, measurement and operation gets one register, so shared work is done once."""

    def __init__(self, vocabulary: Vocabulary, feedback: bool = False) -> None:
        self.vocabulary, self.feedback = vocabulary, feedback
        self.registers: list[float] = []
        self.lines: list[tuple[int, ...]] = []  # operation, three operands, result
        self.inputs: list[tuple[int, ...]] = []  # kind, three subjects, register
        self.known: dict[object, int] = {}
        self._open: list[str] = []

    def formula(self, formula: Formula) -> int:
        source = self.vocabulary.world.file.source
        try:
            return self.register(formula.tree)
        except Mistake:
            raise
        except SceneError as error:
            raise source.error(formula.location, error) from None
        except RecursionError:
            raise source.error(formula.location, "probes refer to each other too deeply") from None

    def register(self, meaning: Meaning) -> int:
        if isinstance(meaning, Name):
            return self._named(meaning.text)
        if isinstance(meaning, Formula):
            return self.formula(meaning)
        key: object = meaning
        if not isinstance(meaning, Number | Measurement):
            operands = [self.register(argument) for argument in meaning.arguments]
            if meaning.operation not in OPERATIONS:
                raise SceneError(f"{meaning.operation}() can be used only in a scene file")
            key = line = (OPERATIONS.index(meaning.operation), *(operands * 3)[:3])
        if key not in self.known:
            self.known[key] = result = len(self.registers)
            self.registers.append(meaning.value if isinstance(meaning, Number) else 0.0)
            if isinstance(meaning, Measurement):
                if self.feedback and meaning.kind >= ACCELERATION:
                    raise SceneError(f"a drive cannot use '{self._open[-1]}', which itself depends on the drives")
                self.inputs.append((meaning.kind, meaning.subject, meaning.other, meaning.axis, result))
            elif not isinstance(meaning, Number):
                self.lines.append((*line, result))
        return self.known[key]

    def _named(self, name: str) -> int:
        if name not in self.known:
            if name in self._open:
                raise SceneError(f"defined in a circle: {' → '.join([*self._open[self._open.index(name) :], name])}")
            self._open.append(name)
            self.known[name] = self.register(self.vocabulary.meaning(name))
            self._open.pop()
        return self.known[name]

    def program(self, outputs: Iterable[int]) -> Program:
        results = np.array(list(outputs))
        lines, inputs = np.array(self.lines).reshape(-1, 5), np.array(self.inputs).reshape(-1, 5)
        return Program(
            registers=np.array(self.registers),
            operation=lines[:, 0],
            operands=lines[:, 1:4],
            result=lines[:, 4],
            input_kind=inputs[:, 0],
            input_subject=inputs[:, 1:4],
            input_register=inputs[:, 4],
            outputs=results,
        )


class _LawAssembler(Assembler):
    def _named(self, name: str) -> int:
        if name.lower() not in ("stretch", "rate"):
            raise SceneError(f"a tension depends on 'stretch', 'rate' and parameters, not on '{name}'; use a [[force]]")
        return ("stretch", "rate").index(name.lower())


def assemble_laws(vocabulary: Vocabulary, laws: Sequence[Formula]) -> Laws:
    assembler = _LawAssembler(vocabulary)
    assembler.registers += [0.0, 0.0]
    outputs, starts = [], [0]
    for law in laws:
        assembler.known.clear()  # each law runs alone
        outputs.append(assembler.formula(law))
        starts.append(len(assembler.lines))
    return Laws(assembler.program(outputs), np.array(starts))
