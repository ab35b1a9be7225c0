"""Eight numbers at once, for rows too short for LLVM to vectorise well.

Loads and stores are unchecked and index an array as if it were flat, so the caller provides the padding.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numba.np.arrayobj import populate_array

from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.records import Floats, Matrix

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType("lanes")


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, LANES), None))


@intrinsic
def load(typing_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=8)

    return _lanes(array, types.int64), generate


@intrinsic
def store(typing_context: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=8)

    return types.none(array, types.int64, _lanes), generate


@intrinsic
def repeat(typing_context: Any, value: Any) -> Any:
    return _lanes(types.float64), lambda context, builder, signature, values: _repeated(builder, values[0])


@intrinsic
def multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(builder.fmul(*values[:2], flags=["contract"]), values[2], flags=["contract"])

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def scaled_difference(typing_context: Any, factor: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fmul(values[0], builder.fsub(*values[1:]))

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def _add_first(typing_context: Any, sums: Any, terms: Any, count: Any) -> Any:
    """sums + terms, in the first `count` lanes only."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = ir.Constant(ir.VectorType(ir.IntType(64), LANES), list(range(LANES)))
        wanted = builder.icmp_signed("<", places, _repeated(builder, values[2]))
        return builder.select(wanted, builder.fadd(*values[:2]), values[0])

    return _lanes(_lanes, _lanes, types.int64), generate


@intrinsic
def _total(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        for half in (4, 2, 1):
            masks = (ir.Constant(ir.VectorType(_INDEX, half), list(range(at, at + half))) for at in (0, half))
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, mask) for mask in masks))
        return builder.extract_element(vector, _INDEX(0))

    return types.float64(_lanes), generate


@inlined
def sum_rows(terms: Floats, stride: int, length: int, sums: Floats) -> None:
    """sums[i] = the sum of `length` terms from i * stride on. `terms` needs LANES numbers of padding."""
    for i in range(len(sums)):
        partial = repeat(0.0)
        for j in range(0, length, LANES):
            partial = _add_first(partial, load(terms, i * stride + j), length - j)
        sums[i] = _total(partial)


@intrinsic
def flat(typing_context: Any, matrix: Any) -> Any:
    """`matrix.ravel()` for a C-contiguous matrix, without the call into numba's runtime. It owns no memory."""
    kind = matrix.copy(ndim=1)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = context.make_array(matrix)(context, builder, values[0])
        view = context.make_array(kind)(context, builder)
        word = context.get_constant(types.intp, 8)
        populate_array(view, whole.data, [whole.nitems], [word], word, None)
        return view._getvalue()

    return (kind(matrix), generate) if matrix.layout == "C" else None


@compiled
def aligned(rows: int, columns: int) -> Matrix:
    """Zeros that begin on a cache line, with at least LANES more behind them."""
    spare = np.zeros(rows * columns + 2 * LANES)
    start = -np.int64(spare.ctypes.data) // 8 % LANES
    return spare[start : start + rows * columns].reshape(rows, columns)


@inlined
def padded(rows: int, columns: int) -> Matrix:
    """Zeros, with the columns rounded up to whole vectors, as `add_product` wants them."""
    return aligned(rows, (columns + LANES - 1) // LANES * LANES)


@compiled
def add_product(a: Matrix, b: Matrix, keep: float, out: Matrix) -> None:
    """out = keep * out + a @ b. `b` and `out` are `padded`; `a` may be any view. Four rows share each load of b."""
    columns, last = out.shape[1], len(a) - 1
    zero, kept = repeat(0.0), repeat(keep)
    for i0 in range(0, len(a), 4):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        for j in range(0, columns, LANES):
            s0 = multiply_add(kept, load(out, i0 * columns + j), zero) if keep else zero
            s1 = multiply_add(kept, load(out, i1 * columns + j), zero) if keep else zero
            s2 = multiply_add(kept, load(out, i2 * columns + j), zero) if keep else zero
            s3 = multiply_add(kept, load(out, i3 * columns + j), zero) if keep else zero
            for k in range(len(b)):
                row = load(b, k * columns + j)
                s0 = multiply_add(repeat(a[i0, k]), row, s0)
                s1 = multiply_add(repeat(a[i1, k]), row, s1)
                s2 = multiply_add(repeat(a[i2, k]), row, s2)
                s3 = multiply_add(repeat(a[i3, k]), row, s3)
            store(out, i0 * columns + j, s0)
            store(out, i1 * columns + j, s1)
            store(out, i2 * columns + j, s2)
            store(out, i3 * columns + j, s3)


@compiled
def gram(rows: Matrix, out: Matrix) -> None:
    """The upper triangle of rows @ rows.T, for `padded` rows. Four sums share each load of a row."""
    last = len(rows) - 1
    for i in range(len(rows)):
        for j0 in range(i, len(rows), 4):
            j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
            s0 = s1 = s2 = s3 = repeat(0.0)
            for at in range(0, rows.shape[1], LANES):
                own = load(rows[i], at)
                s0, s1 = multiply_add(own, load(rows[j0], at), s0), multiply_add(own, load(rows[j1], at), s1)
                s2, s3 = multiply_add(own, load(rows[j2], at), s2), multiply_add(own, load(rows[j3], at), s3)
            out[i, j0], out[i, j1], out[i, j2], out[i, j3] = _total(s0), _total(s1), _total(s2), _total(s3)
