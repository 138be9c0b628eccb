"""Reads a function's parameters from its debug information, and locates each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import gdb

from pistub.views.abi.conventions import Convention
from pistub.views.abi.locations import (
    FLOAT_SIZE,
    Allocator,
    Location,
    Scalar,
    TypeLayout,
)
from pistub.views.gdb_api.cli import run_command

# Four 16-byte floats. No convention depends on the members of a larger type.
MAX_FLATTENED_SIZE = 64
STRUCT_CODES = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
COMPOSITE_CODES = (*STRUCT_CODES, gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_COMPLEX)
# In the output of `ptype`. A constructor or destructor has no return type.
SPECIAL_MEMBER = re.compile(r"(?m)^\s+(~?\w+\(|virtual )|\boperator=\(")


class UnsupportedTypeError(gdb.GdbError):
    """The convention's table does not say how a type is passed."""

    def __init__(self, abi: Convention, cause: str) -> None:
        super().__init__(f"The table for {abi.name} has no rule for {cause}.")


@dataclass
class Parameter:
    name: str
    type: gdb.Type
    location: Location


@dataclass
class Signature:
    parameters: list[Parameter]
    result: Parameter | None
    is_variadic: bool


def _get_members(composite: gdb.Type) -> list[tuple[int, gdb.Type]]:
    """Returns (offset, type) pairs. An array is cut off at MAX_FLATTENED_SIZE."""
    if composite.code in STRUCT_CODES:
        # A static member of a C++ class has no bitpos.
        fields = [field for field in composite.fields() if hasattr(field, "bitpos")]
        return [(field.bitpos // 8, field.type.strip_typedefs()) for field in fields]
    element = composite.target().strip_typedefs()
    size = min(composite.sizeof, MAX_FLATTENED_SIZE)
    return [(offset, element) for offset in range(0, size, element.sizeof or 1)]


def _flatten_type(type_: gdb.Type, start: int = 0) -> Iterator[tuple[int, gdb.Type]]:
    """Yields (offset, type) for type_ and, recursively, for its members."""
    yield start, type_
    if type_.code in COMPOSITE_CODES:
        for offset, member in _get_members(type_):
            yield from _flatten_type(member, start + offset)


def _get_alignment(type_: gdb.Type) -> int:
    if type_.code not in COMPOSITE_CODES:
        return type_.sizeof
    members = [(offset, _get_alignment(each)) for offset, each in _get_members(type_)]
    natural = max((alignment for _, alignment in members), default=1)
    fields = type_.fields() if type_.code in STRUCT_CODES else []
    is_misaligned = any(offset % alignment for offset, alignment in members)
    # Debug information has no "packed" attribute, but the layout shows it.
    is_packed = is_misaligned and not any(field.bitsize for field in fields)
    return 1 if is_packed or type_.sizeof % natural else natural


def _is_cpp_class(type_: gdb.Type) -> bool:
    """Whether C++ may pass type_ differently from a C struct with the same fields."""
    if type_.code not in STRUCT_CODES:
        return False
    if not type_.fields():
        return type_.sizeof > 0
    # The Python API does not list member functions.
    gdb.set_convenience_variable("_rpi_pointer", gdb.Value(0).cast(type_.pointer()))
    return bool(SPECIAL_MEMBER.search(run_command("ptype/r *$_rpi_pointer")))


def _require_c_rules(
    function: gdb.Symbol, types: list[gdb.Type], abi: Convention
) -> None:
    is_rust = "rustc" in (function.symtab.producer or "")
    for declared_type in types:
        type_ = declared_type.strip_typedefs()
        # Rust's own convention is unspecified, and GDB cannot tell it from extern "C".
        if is_rust and type_.code in COMPOSITE_CODES and type_.sizeof:
            raise UnsupportedTypeError(abi, f"the Rust type {declared_type}")
        if any(_is_cpp_class(member) for _, member in _flatten_type(type_)):
            raise UnsupportedTypeError(abi, f"the C++ class {declared_type}")


def _get_layout(declared_type: gdb.Type, abi: Convention) -> TypeLayout:
    type_ = declared_type.strip_typedefs()
    size, is_composite = type_.sizeof, type_.code in COMPOSITE_CODES
    if (
        type_.code == gdb.TYPE_CODE_ARRAY  # a vector: C passes no other array by value
        or (type_.code == gdb.TYPE_CODE_COMPLEX and not abi.complex_is_struct)
        or (not is_composite and size > 2 * abi.word_size)
    ):
        raise UnsupportedTypeError(abi, str(declared_type))
    members = list(_flatten_type(type_))
    scalars = tuple(
        Scalar(offset, member.sizeof, member.code == gdb.TYPE_CODE_FLT)
        for offset, member in members
        if member.code not in COMPOSITE_CODES and size <= MAX_FLATTENED_SIZE
    )
    has_union = any(member.code == gdb.TYPE_CODE_UNION for _, member in members)
    return TypeLayout(size, _get_alignment(type_), is_composite, has_union, scalars)


def read_signature(function: gdb.Block, abi: Convention) -> Signature:
    assert function.function and function.function.type
    prototype = function.function.type
    is_variadic = str(prototype).endswith("...)")
    if is_variadic and abi.floats_overlap:
        # AAPCS32 6.4.1: a variadic function always uses the base standard.
        abi = replace(abi, float_arguments={}, float_results={})
    types = [field.type for field in prototype.fields()]
    symbols: list[gdb.Symbol] = list(function)  # type: ignore[call-overload]
    names = [symbol.name for symbol in symbols if symbol.is_argument]
    if len(names) != len(types):
        names = [f"#{index + 1}" for index in range(len(types))]

    allocator, result_type = Allocator(abi), prototype.target()
    _require_c_rules(function.function, [result_type, *types], abi)
    signature = Signature([], None, is_variadic)
    if result_type.strip_typedefs().code != gdb.TYPE_CODE_VOID:
        location = allocator.allocate_result(_get_layout(result_type, abi))
        signature.result = Parameter("result", result_type, location)
    for name, type_ in zip(names, types):
        location = allocator.allocate(_get_layout(type_, abi))
        if abi.floats_widen and _is_float(type_) and not location.pieces[0].register:
            cause = f"float {name} on the stack: compilers disagree on its size there"
            raise UnsupportedTypeError(abi, cause)
        signature.parameters.append(Parameter(name, type_, location))
    return signature


def _is_float(type_: gdb.Type) -> bool:
    is_floating_point = type_.strip_typedefs().code == gdb.TYPE_CODE_FLT
    return is_floating_point and type_.sizeof == FLOAT_SIZE
