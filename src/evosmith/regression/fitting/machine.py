"""The compiled interpreter. An instruction fills one slot, for all rows at once, so nothing is compiled per formula."""

import enum
import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evosmith.engine.arithmetic import add_scaled, fill
from evosmith.engine.compiler import compiled, entry, inlined
from evosmith.engine.records import Floats, IntMatrix, Matrix, Record, at_address
from evosmith.regression.fitting import elementary

ZERO, ONE, FIRST_COLUMN = 0, 1, 2  # Slots
_STEP = 1e-7  # Of a finite difference


class Operation(enum.IntEnum):
    """An instruction is (operation, a, b, k): two slots, and the place of a number or of the user's function."""

    ADD_SCALED = 0  # a + numbers[k] * b
    MULTIPLY = 1
    DIVIDE = 2
    POWER = 3  # a ** numbers[k]; if b is ONE, the exponent has a row in the jacobian
    OWN = 4
    EXP = 5
    LOG = 6
    SIN = 7
    COS = 8
    TAN = 9
    TANH = 10
    ARCSIN = 11
    ARCTAN = 12
    ABS = 13


class Machine(Record):
    """Matrices have a row for each slot, and a column for each row of data."""

    inputs: int  # The slots that hold data. Instruction i fills slot inputs + i.
    values: Matrix
    slopes: Matrix  # Of the result, by each instruction's value
    jacobian: Matrix  # Of the result, by each number
    scratch: Matrix
    callback: int  # The address of the C function that calls the user's


machine_at = at_address(Machine)


@intrinsic
def _call_back(typing_context: Any, address: Any, function: Any, a: Any, b: Any, out: Any, rows: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 5).as_pointer()
        builder.call(builder.inttoptr(values[0], pointer), values[1:])

    return types.none(*[types.int64] * 6), generate


@compiled
def _apply(machine: Machine, operation: int, k: int, a: Floats, b: Floats, out: Floats) -> None:
    if operation == Operation.EXP:
        elementary.exp(a, out)
    elif operation == Operation.LOG:
        elementary.log(a, out)
    elif operation == Operation.SIN or operation == Operation.COS:
        elementary.sine(a, out, operation == Operation.COS)
    elif operation == Operation.TANH:
        elementary.tanh(a, out)
    elif operation == Operation.ABS:
        for i in range(len(out)):
            out[i] = abs(a[i])
    elif operation == Operation.OWN:
        _call_back(machine.callback, k, a.ctypes.data, b.ctypes.data, out.ctypes.data, len(out))
    else:
        for i in range(len(out)):
            if operation == Operation.TAN:
                out[i] = math.tan(a[i])
            else:
                out[i] = math.asin(a[i]) if operation == Operation.ARCSIN else math.atan(a[i])


@compiled
def forward(machine: Machine, code: IntMatrix, numbers: Floats, first: int) -> Floats:
    """Run the code from instruction `first` on. Returns the last one's values."""
    values = machine.values
    for at in range(first, len(code)):
        operation, k = code[at, 0], code[at, 3]
        a, b, out = values[code[at, 1]], values[code[at, 2]], values[machine.inputs + at]
        if operation == Operation.ADD_SCALED:
            multiplier = numbers[k]
            for i in range(len(out)):
                out[i] = a[i] + multiplier * b[i]
        elif operation == Operation.MULTIPLY:
            for i in range(len(out)):
                out[i] = a[i] * b[i]
        elif operation == Operation.DIVIDE:
            for i in range(len(out)):
                out[i] = a[i] / b[i]
        elif operation == Operation.POWER:
            elementary.power(a, numbers[k], out)
        else:
            _apply(machine, operation, k, a, b, out)
    return values[machine.inputs + len(code) - 1]


@inlined
def _add_product(a: Floats, b: Floats, target: Floats) -> None:
    for i in range(len(target)):
        target[i] += a[i] * b[i]


@compiled
def backward(machine: Machine, code: IntMatrix, numbers: Floats, seed: Floats) -> None:
    """After `forward`, fill `slopes` and `jacobian` by reverse differentiation, each row times its `seed`."""
    values, slopes, inputs, local = machine.values, machine.slopes, machine.inputs, machine.scratch[0]
    for at in range(len(code)):
        fill(slopes[at], 0.0)
    add_scaled(1.0, seed, slopes[len(code) - 1])
    for at in range(len(code) - 1, -1, -1):
        operation, k, slope = code[at, 0], code[at, 3], slopes[at]
        if operation == Operation.ADD_SCALED:
            out, b = machine.jacobian[k], values[code[at, 2]]
            for i in range(len(out)):
                out[i] = slope[i] * b[i]
        elif operation == Operation.POWER and code[at, 2] == ONE:
            out, value = machine.jacobian[k], values[inputs + at]
            elementary.log(values[code[at, 1]], out)
            for i in range(len(out)):
                out[i] = out[i] * slope[i] * value[i] if value[i] else 0.0
        for side in range(1, 3):
            if code[at, side] < inputs:
                continue
            target = slopes[code[at, side] - inputs]
            if operation == Operation.ADD_SCALED:
                add_scaled(1.0 if side == 1 else numbers[k], slope, target)
            elif operation == Operation.MULTIPLY:
                _add_product(slope, values[code[at, 3 - side]], target)
            elif operation == Operation.EXP:
                _add_product(slope, values[inputs + at], target)
            else:
                _derivative(machine, code, numbers, at, side, local)
                _add_product(slope, local, target)


@compiled
def _derivative(machine: Machine, code: IntMatrix, numbers: Floats, at: int, side: int, out: Floats) -> None:
    """Of one instruction's value by one of its arguments; 0 where there is none, as at the foot of a root."""
    operation, k, value = code[at, 0], code[at, 3], machine.values[machine.inputs + at]
    a, b = machine.values[code[at, 1]], machine.values[code[at, 2]]
    if operation == Operation.POWER:
        exponent = numbers[k]
        for i in range(len(out)):
            out[i] = exponent * value[i] / a[i]
    elif operation == Operation.DIVIDE:
        for i in range(len(out)):
            out[i] = (1.0 if side == 1 else -value[i]) / b[i]
    elif operation == Operation.LOG:
        for i in range(len(out)):
            out[i] = 1.0 / a[i]
    else:
        x, moved = a if side == 1 else b, machine.scratch[1]
        for i in range(len(out)):
            moved[i] = x[i] - math.copysign(_STEP * (abs(x[i]) + 0.01), x[i])
        _apply(machine, operation, k, moved if side == 1 else a, b if side == 1 else moved, out)
        for i in range(len(out)):
            out[i] = (out[i] - value[i]) / (moved[i] - x[i])
    for i in range(len(out)):
        out[i] = out[i] if abs(out[i]) < math.inf else 0.0


@entry
def run(address: int, code: IntMatrix, numbers: Floats, first: int) -> None:
    forward(machine_at(address), code, numbers, first)
