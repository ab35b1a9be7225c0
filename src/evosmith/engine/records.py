"""Records: blocks of memory with named, typed fields, which Python fills and kernels use like objects.

A record's annotations are its fields. A method marked `@hook` is a field too: it holds the address of a kernel, so
`self.base.make(...)` calls whichever operator the expression put there, and nothing is compiled per expression.

Reading an array field gives a view that counts no references. Assigning one keeps the new array alive and frees
the old one, so assign a new array or a view of another field, and never swap two fields.
"""

import ctypes
import inspect
import typing
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.runtime import _nrt_python
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from evosmith.engine.compiler import Function, kernel, memoized

Floats = Annotated[NDArray[np.float64], types.float64[::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
Matrix = Annotated[NDArray[np.float64], types.float64[:, ::1]]
IntMatrix = Annotated[NDArray[np.int64], types.int64[:, ::1]]

_SCALARS = {int: types.int64, bool: types.int64, float: types.float64, type(None): types.none}
_WORD, _BYTES = ir.IntType(64), ir.IntType(8).as_pointer()
_CACHE_LINE = ctypes.c_char * 64
_release = ctypes.PYFUNCTYPE(None, ctypes.c_int64)(_nrt_python.c_helpers["MemInfo_release"])


class Record:
    """A field whose class has hooks is a pointer to that record. Any other record is laid out in place."""

    is_record: ClassVar[bool] = True


def hook(method: Function) -> Function:
    """Declare a method that subclasses fill with a kernel. Calling one that was left empty does nothing."""
    method.is_hook = True  # type: ignore[attr-defined]
    return method


def reference() -> Any:
    """Mark a field that points at a record which lives elsewhere."""
    return reference


class _Array(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("owner", "data", "rows", "columns")]


class RecordType(types.Type):
    """What numba sees: a pointer. The name identifies the layout, so cached code never meets another one."""


register_model(RecordType)(models.OpaqueModel)


@dataclass(frozen=True)
class Layout:
    """Where a record's fields lie. A subclass begins like its base, so that kernels can take either."""

    type: RecordType
    structure: Any
    fields: dict[str, Any]  # numba's type of each field
    embedded: frozenset[str]
    hooks: dict[str, Any]  # numba's signature of each hook, without self
    arrays: tuple[int, ...]  # the word at which each array starts, those of embedded records too


_LAYOUTS: dict[str, Layout] = {}


@memoized
def layout(record: type[Record]) -> Layout:
    hints = typing.get_type_hints(record, include_extras=True)
    fields, embedded, hooks, slots, inner_arrays = {}, set(), {}, list[tuple[str, Any]](), {}
    for owner in reversed(record.__mro__):
        for name, value in vars(owner).items():
            if getattr(value, "is_hook", False):
                *arguments, result = map(_numba_type, typing.get_type_hints(value, include_extras=True).values())
                hooks[name] = result(*arguments)
                slots.append((name, ctypes.c_int64))
        for name in inspect.get_annotations(owner):
            if name in fields or typing.get_origin(hints[name]) is ClassVar:
                continue
            kind = fields[name] = _numba_type(hints[name])
            inner = _LAYOUTS.get(kind.name)
            if inner and not inner.hooks and getattr(record, name, None) is not reference:
                embedded.add(name)
                slots.append((name, inner.structure))
                inner_arrays[name] = inner.arrays
            elif isinstance(kind, types.Array):
                slots.append((name, _Array))
                inner_arrays[name] = (0,)
            else:
                slots.append((name, ctypes.c_double if kind == types.float64 else ctypes.c_int64))
    # The padding keeps the records of two threads off one cache line.
    structure: Any = type(record.__name__, (ctypes.Structure,), {"_fields_": [*slots, ("_padding", _CACHE_LINE)]})
    arrays = tuple(getattr(structure, name).offset // 8 + at for name, words in inner_arrays.items() for at in words)
    kind = RecordType(f"{record.__name__}_{zlib.crc32(repr((fields, hooks)).encode()):x}")
    _LAYOUTS[kind.name] = Layout(kind, structure, fields, frozenset(embedded), hooks, arrays)
    return _LAYOUTS[kind.name]


def _numba_type(hint: Any) -> Any:
    if typing.get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if isinstance(hint, type) and issubclass(hint, Record):
        return layout(hint).type
    if hint not in _SCALARS:
        raise TypeError(f"a field is an int, float, bool, Floats, Ints, Matrix, IntMatrix or record, not {hint}")
    return _SCALARS[hint]


@memoized
def _kernel(owner: type[Record], name: str) -> tuple[int, object]:
    declared = layout(owner).hooks[name]
    return kernel(vars(owner)[name], declared.return_type(layout(owner).type, *declared.args))


@memoized
def _template(record: type[Record]) -> Any:
    """An empty record with its hooks filled in."""
    blank = layout(record).structure()
    for name in layout(record).hooks:
        owner = next(base for base in record.__mro__ if name in vars(base))
        if not getattr(vars(owner)[name], "is_hook", False):
            setattr(blank, name, _kernel(owner, name)[0])
    return blank


class Memory:
    """Owns the records of one run, and frees the arrays that kernels stored in them."""

    def __init__(self) -> None:
        self._records: list[tuple[Any, Layout]] = []
        self._lent: list[object] = []

    def new(self, record: type[Record], **values: Any) -> Any:
        shape = layout(record)
        block = shape.structure.from_buffer_copy(_template(record))
        self._records.append((block, shape))
        self.fill(block, **values)
        return block

    def fill(self, block: Any, **values: Any) -> None:
        """Set fields. An array is lent, not copied; it must be C-contiguous and of the field's type."""
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                self._lent.append(value)
                value = _Array(0, value.ctypes.data, *value.shape)
            elif isinstance(value, ctypes.Structure):
                value = ctypes.addressof(value)
            setattr(block, name, value)

    def __del__(self, release: Callable[[int], None] = _release) -> None:  # Globals may be gone at exit.
        for block, shape in self._records:
            words = memoryview(block).cast("B").cast("q")
            for word in shape.arrays:
                if words[word]:
                    release(words[word])


def at_address(record: type[Record]) -> Callable[[int], Any]:
    """A function for kernels that turns an address into the record there."""
    kind = layout(record).type

    def cast(typing_context: Any, address: Any) -> Any:
        return kind(types.int64), lambda context, builder, signature, values: builder.inttoptr(values[0], _BYTES)

    return intrinsic(cast)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, kind: RecordType, name: str) -> Any:
        shape = _LAYOUTS[kind.name]
        return types.BoundFunction(_hook_template(name), kind) if name in shape.hooks else shape.fields.get(name)


def _slot(builder: Any, kind: RecordType, record: Any, name: str, content: Any) -> Any:
    offset = getattr(_LAYOUTS[kind.name].structure, name).offset
    return builder.bitcast(builder.gep(record, [_WORD(offset)], inbounds=True), content.as_pointer())


@lower_getattr_generic(RecordType)
def _read(context: Any, builder: Any, kind: RecordType, record: Any, name: str) -> Any:
    shape = _LAYOUTS[kind.name]
    field = shape.fields[name]
    if name in shape.embedded:
        return _slot(builder, kind, record, name, _BYTES.pointee)
    if not isinstance(field, types.Array):
        return builder.load(_slot(builder, kind, record, name, context.get_value_type(field)))
    words = _slot(builder, kind, record, name, _WORD)
    sizes = [builder.load(builder.gep(words, [_WORD(2 + k)])) for k in range(field.ndim)]
    array = context.make_array(field)(context, builder)
    strides = [builder.mul(size, _WORD(8)) for size in sizes[1:]] + [_WORD(8)]
    start = builder.bitcast(builder.gep(words, [_WORD(1)]), array.data.type.as_pointer())
    populate_array(array, builder.load(start), sizes, strides, _WORD(8), None)
    return array._getvalue()


@lower_setattr_generic(RecordType)
def _write(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    kind, given = signature.args
    field = _LAYOUTS[kind.name].fields[name]
    record, value = values[0], context.cast(builder, values[1], given, field)
    if not isinstance(field, types.Array):
        builder.store(value, _slot(builder, kind, record, name, value.type))
        return
    array = context.make_array(field)(context, builder, value)
    owner = _slot(builder, kind, record, name, array.meminfo.type)
    context.nrt.incref(builder, field, value)
    context.nrt.decref(builder, types.MemInfoPointer(field.dtype), builder.load(owner))
    for k, part in enumerate([array.meminfo, array.data, *cgutils.unpack_tuple(builder, array.shape)]):
        builder.store(part, builder.bitcast(builder.gep(owner, [_WORD(k)]), part.type.as_pointer()))


@memoized
def _hook_template(name: str) -> Any:
    """Teach numba to call the hooks of this name. Its own calling convention lets exceptions through."""

    class Template(AbstractTemplate):
        key = f"evosmith.{name}"

        def generic(self, arguments: Any, keywords: Any) -> Any:
            declared = _LAYOUTS[self.this.name].hooks[name]
            return declared.replace(recvr=self.this) if len(arguments) == len(declared.args) else None

    @lower_builtin(Template.key, RecordType, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, result_type = context.call_conv, signature.return_type
        pointer = convention.get_function_type(result_type, signature.args).as_pointer()
        address = builder.load(_slot(builder, signature.args[0], values[0], name, pointer))
        result = cgutils.alloca_once(builder, context.get_value_type(result_type), zfill=True)
        with cgutils.if_likely(builder, cgutils.is_not_null(builder, address)):
            status, value = convention.call_function(builder, address, result_type, signature.args, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            builder.store(value, result)
        return builder.load(result)

    return Template
