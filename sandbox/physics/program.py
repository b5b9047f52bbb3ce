"""Users' expressions as data for a small register machine, so that no scene triggers the compiler."""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Indices, Ints, Triples
from sandbox.physics.compiler import kernel

OPERATIONS = (
    *("+", "-", "*", "/", "%", "^", "<", "<=", "==", "!=", "if", "min", "max", "atan2", "hypot"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "tanh", "exp", "log", "sqrt", "abs", "sign", "floor"),
)
(
    ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, LESS, AT_MOST, EQUAL, UNEQUAL, IF, MIN, MAX, ATAN2, HYPOT,
    SIN, COS, TAN, ASIN, ACOS, ATAN, TANH, EXP, LOG, SQRT, ABS, SIGN, FLOOR,
) = range(len(OPERATIONS))  # fmt: skip
JUMPS = (MODULO, LESS, AT_MOST, EQUAL, UNEQUAL, IF, ATAN2, SIGN, FLOOR)  # these make a law discontinuous


class Program(Bundle):
    registers: Floats  # constants, and scratch that every run writes before it reads
    operation: Ints
    operands: Triples  # registers
    result: Indices  # register
    input_kind: Ints  # what to measure into a register first: see measure.py
    input_subject: Triples
    input_register: Indices
    outputs: Indices  # registers


@kernel
def execute(program: Program, first: int, last: int) -> None:
    registers, operands = program.registers, program.operands
    for line in range(first, last):
        a, b, c = registers[operands[line, 0]], registers[operands[line, 1]], registers[operands[line, 2]]
        registers[program.result[line]] = _operate(program.operation[line], a, b, c)


@kernel
def _operate(operation: int, a: float, b: float, c: float) -> float:
    if operation == ADD:
        return a + b
    if operation == SUBTRACT:
        return a - b
    if operation == MULTIPLY:
        return a * b
    if operation == DIVIDE:
        return a / b
    if operation == MODULO:
        return a % b
    if operation == POWER:
        return a * a if b == 2 else a**b
    if operation == LESS:
        return 1.0 if a < b else 0.0
    if operation == AT_MOST:
        return 1.0 if a <= b else 0.0
    if operation == EQUAL:
        return 1.0 if a == b else 0.0
    if operation == UNEQUAL:
        return 1.0 if a != b else 0.0
    if operation == IF:
        return b if a != 0 else c
    if operation == MIN:
        return a if a < b or a != a else b
    if operation == MAX:
        return a if a > b or a != a else b
    if operation == ATAN2:
        return math.atan2(a, b)
    if operation == HYPOT:
        return math.hypot(a, b)
    if operation == SIN:
        return math.sin(a)
    if operation == COS:
        return math.cos(a)
    if operation == TAN:
        return math.tan(a)
    if operation == ASIN:
        return math.asin(a)
    if operation == ACOS:
        return math.acos(a)
    if operation == ATAN:
        return math.atan(a)
    if operation == TANH:
        return math.tanh(a)
    if operation == EXP:
        return math.exp(a)
    if operation == LOG:
        return math.log(a)
    if operation == SQRT:
        return math.sqrt(a)
    if operation == ABS:
        return abs(a)
    if operation == SIGN:
        return np.sign(a)
    return np.floor(a)
