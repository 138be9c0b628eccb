"""Applies a convention to a signature, to find the location of each value."""

from dataclasses import dataclass, field, replace

from pistub.views.abi.conventions import Convention, FloatPassing, expand_range

MAX_HOMOGENEOUS_MEMBERS = 4
FLOAT_SIZE, DOUBLE_SIZE = 4, 8


@dataclass(frozen=True, order=True)
class Scalar:
    """A member of a value, at any depth, that has no members itself."""

    offset: int
    size: int
    is_float: bool


@dataclass(frozen=True)
class TypeLayout:
    """The properties of a type on which a convention depends."""

    size: int
    alignment: int
    is_composite: bool = False
    has_union: bool = False
    scalars: tuple[Scalar, ...] = ()


@dataclass(frozen=True)
class Piece:
    """The register or stack slot that holds size bytes of a value, from offset."""

    offset: int
    size: int
    register: str | None = None
    stack_offset: int = 0  # from SP at function entry, if register is None
    is_float: bool = False  # the register is a floating-point one


@dataclass
class Location:
    pieces: list[Piece] = field(default_factory=list)
    by_address: bool = False  # the pieces hold the value's address
    skipped_register: str | None = None  # left unused to reach an even pair


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


class Allocator:
    """Allocates registers and stack space to the arguments, from left to right."""

    def __init__(self, abi: Convention) -> None:
        self.abi = abi
        self.next_register = 0
        self.next_stack_offset = abi.stack_argument_offset
        self.used_floats: set[int] = set()
        self.floats_exhausted = False

    def allocate(self, layout: TypeLayout) -> Location:
        passing = self.abi.float_passing
        scalars = self._get_float_candidates(layout)
        if passing is FloatPassing.LEADING and not scalars:
            self.floats_exhausted = True
        if scalars and (pieces := self._allocate_floats(scalars)):
            if passing is FloatPassing.LEADING:
                self._allocate_integers(layout)
            return Location(pieces)
        if scalars and passing in (FloatPassing.HOMOGENEOUS, FloatPassing.SCALARS):
            self.floats_exhausted = True
            return Location([self._allocate_stack(layout, 0)])
        max_size = self.abi.max_struct_argument_size
        if layout.is_composite and max_size is not None and layout.size > max_size:
            return self._allocate_address()
        return self._allocate_integers(layout)

    def _allocate_address(self) -> Location:
        pointer = TypeLayout(self.abi.word_size, self.abi.word_size)
        return replace(self.allocate(pointer), by_address=True)

    def _get_float_candidates(self, layout: TypeLayout) -> tuple[Scalar, ...]:
        """Returns the scalars if the type may use floating-point registers, or ()."""
        abi, scalars = self.abi, layout.scalars
        sizes = {scalar.size for scalar in scalars if scalar.is_float}
        if not sizes or not sizes <= abi.float_arguments.keys():
            return ()
        if not layout.is_composite:
            return scalars
        if abi.float_passing is FloatPassing.HOMOGENEOUS:
            scalars = tuple(sorted(set(scalars)))  # a union's members coincide
            is_homogeneous = len(sizes) == 1 and all(each.is_float for each in scalars)
            is_dense = len(scalars) * min(sizes) == layout.size
            if is_homogeneous and is_dense and len(scalars) <= MAX_HOMOGENEOUS_MEMBERS:
                return scalars
        if abi.float_passing is FloatPassing.PAIRS and not layout.has_union:
            fits = all(each.is_float or each.size <= abi.word_size for each in scalars)
            if fits and len(scalars) <= 2:
                return scalars
        return ()

    def _allocate_floats(self, scalars: tuple[Scalar, ...]) -> list[Piece]:
        """Allocates a register to each of the scalars, or to none of them."""
        floats = [scalar for scalar in scalars if scalar.is_float]
        integers = [scalar for scalar in scalars if not scalar.is_float]
        if integers and self.next_register == len(self.abi.argument_registers):
            return []
        first_index = self._reserve_floats(len(floats), floats[0].size)
        if first_index is None:
            return []
        pieces = [self._allocate_register(each.offset, each.size) for each in integers]
        for index, scalar in enumerate(floats, first_index):
            name = expand_range(self.abi.float_arguments[scalar.size])[index]
            pieces.append(Piece(scalar.offset, scalar.size, name, is_float=True))
        return sorted(pieces, key=lambda piece: piece.offset)

    def _reserve_floats(self, count: int, size: int) -> int | None:
        """Reserves the lowest free range, so a float may back-fill before a double."""
        if self.floats_exhausted:
            return None
        stride = size // FLOAT_SIZE if self.abi.floats_overlap else 1
        registers = expand_range(self.abi.float_arguments[size])
        for index in range(len(registers) - count + 1):
            required = range(index * stride, (index + count) * stride)
            if self.used_floats.isdisjoint(required):
                self.used_floats.update(required)
                return index
        return None

    def _allocate_integers(self, layout: TypeLayout) -> Location:
        abi, registers, location = self.abi, self.abi.argument_registers, Location()
        needs_even_pair = abi.uses_even_pairs and layout.alignment > abi.word_size
        if needs_even_pair and self.next_register % 2:
            location.skipped_register = registers[self.next_register]
            self.next_register += 1
        capacity = (len(registers) - self.next_register) * abi.word_size
        stack_is_empty = self.next_stack_offset == abi.stack_argument_offset
        if layout.size > capacity and not (abi.splits_arguments and stack_is_empty):
            self.next_register, capacity = len(registers), 0
        for offset in range(0, min(layout.size, capacity), abi.word_size):
            size = min(abi.word_size, layout.size - offset)
            location.pieces.append(self._allocate_register(offset, size))
        if layout.size > capacity:
            location.pieces.append(self._allocate_stack(layout, capacity))
        return location

    def _allocate_register(self, offset: int, size: int) -> Piece:
        self.next_register += 1
        return Piece(offset, size, self.abi.argument_registers[self.next_register - 1])

    def _allocate_stack(self, layout: TypeLayout, offset: int) -> Piece:
        word_size, size = self.abi.word_size, layout.size - offset
        alignment = min(max(layout.alignment, word_size), 2 * word_size)
        start = round_up(self.next_stack_offset, alignment)
        self.next_stack_offset = start + round_up(size, word_size)
        return Piece(offset, size, stack_offset=start)

    def allocate_result(self, layout: TypeLayout) -> Location:
        """Call this first: the result's address may be a hidden first argument."""
        abi = self.abi
        result_abi = replace(
            abi,
            argument_registers=abi.result_registers,
            float_arguments=abi.float_results,
            max_struct_argument_size=abi.max_struct_result_size,
        )
        location = Allocator(result_abi).allocate(layout)
        if not location.by_address:
            return location
        if not abi.indirect_result_register:
            return self._allocate_address()
        pointer = Piece(0, abi.word_size, abi.indirect_result_register)
        return Location([pointer], by_address=True)
