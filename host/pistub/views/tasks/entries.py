"""Finds the entries of a kernel's task table or task lists."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import NamedTuple

import gdb

from pistub.errors import UserError
from pistub.views.gdb_api.inferior import get_value_bytes
from pistub.views.gdb_api.memory import cache_range
from pistub.views.gdb_api.read_batch import add_batch_range
from pistub.views.tasks import ram
from pistub.views.tasks.description import (
    Description,
    ExpressionError,
    evaluate,
    evaluate_integer,
    get_type_code,
    split_arguments,
)

MAX_ENTRY_COUNT = 256
# A larger entry probably contains its stack, so only its described fields are read.
MAX_PREFETCHED_ENTRY_SIZE = 512
MAX_PREFETCH_SIZE = 1 << 16  # GDB's default max-value-size
LINE_SIZE, MAX_LINE_COUNT = 256, 4
TABLE_ERROR = "The task table is unreadable or corrupt"


class CorruptListError(UserError):
    pass


class Entry(NamedTuple):
    address: int
    variables: dict[str, gdb.Value | int]  # of the description's expressions


def cache_list_heads(description: Description) -> AbstractContextManager[None]:
    """A kernel's lists and `current` are often adjacent, so few reads get them all."""
    with suppress(gdb.MemoryError):  # find_entries reports it
        expressions = split_arguments(description.get("list", ""))
        heads = [evaluate("list", each) for each in expressions if each]
        if len(heads) > 1 and all(head.address is not None for head in heads):
            start = min(map(_get_address, heads)) // LINE_SIZE * LINE_SIZE
            end = max(_get_address(head) + head.type.sizeof for head in heads)
            end += -end % LINE_SIZE
            if end - start <= MAX_LINE_COUNT * LINE_SIZE:
                return cache_range(start, end, LINE_SIZE)
    return nullcontext()


def find_entries(description: Description) -> tuple[list[Entry], str]:
    """Returns the entries that are in use, and the first error.

    An error ends only its own entry or list, so that the others' reads join the batch.
    """
    entries, errors = [], list[str]()
    read_entries = _read_table if "table" in description else _read_lists
    condition = description.get("used", "1")
    with _record_error(errors):
        for entry in read_entries(description, errors):
            with _record_error(errors):
                if evaluate_integer("used", condition, **entry.variables):
                    entries.append(entry)
    return entries, errors[0] if errors else ""


@contextmanager
def _record_error(errors: list[str], prefix: str = TABLE_ERROR) -> Iterator[None]:
    try:
        yield
    except (gdb.MemoryError, CorruptListError) as error:
        errors.append(f"{prefix}: {error}.")


def _read_table(description: Description, errors: list[str]) -> Iterator[Entry]:
    table = evaluate("table", description["table"])
    if get_type_code(table) != gdb.TYPE_CODE_ARRAY or not table.type.sizeof:
        raise ExpressionError(
            f'In "rpi tasks table": {description["table"]} is not an array of known'
            " size.  Write it as FIRST_ENTRY@COUNT."
        )
    for index, element in enumerate(_read_elements("table", table)):
        with _record_error(errors):
            if (task := _dereference(element)) is not None:
                yield Entry(_get_address(task), {"task": task, "index": index})


def _read_lists(description: Description, errors: list[str]) -> Iterator[Entry]:
    if "next" not in description:
        raise ExpressionError('A task list also needs "rpi tasks next".')
    addresses: set[int] = set()
    for expression in split_arguments(description["list"]):
        heads = []
        with _record_error(errors):
            value = evaluate("list", expression)
            is_array = get_type_code(value) == gdb.TYPE_CODE_ARRAY
            heads = _read_elements("list", value) if is_array else [_prefetch(value)]
        for head in heads:
            with _record_error(errors, f"The task list {expression} is corrupt"):
                yield from _follow_list(description, head, addresses)


def _follow_list(
    description: Description, head: gdb.Value, addresses: set[int]
) -> Iterator[Entry]:
    """The list ends at a null pointer, or at its own first task."""
    pointer = evaluate("first", description.get("first", "$list"), list=head)
    first_address, task = None, _dereference(pointer)
    while task is not None:
        address = _get_address(task)
        if address == first_address:
            return
        if address in addresses:
            raise CorruptListError(f"it reaches the task at {address:#x} twice")
        if address % 4:
            raise CorruptListError(f"it holds an unaligned pointer, {address:#x}")
        if len(addresses) == MAX_ENTRY_COUNT:
            raise CorruptListError(f"it does not end after {MAX_ENTRY_COUNT} tasks")
        first_address = first_address or address
        entry = Entry(address, {"task": task, "list": head, "index": len(addresses)})
        addresses.add(address)
        yield entry
        pointer = evaluate("next", description["next"], **entry.variables)
        try:
            next_task = _dereference(pointer)
        except gdb.MemoryError:
            _add_list_to_batch(head, task, pointer)
            raise
        task = next_task


def _add_list_to_batch(head: gdb.Value, task: gdb.Value, pointer: gdb.Value) -> None:
    """Has the board follow the list from pointer, which is the `next` of task.

    The link is only inferred: a wrong one fetches memory that no expression reads.
    """
    word_size, size = ram.get_word_size(), task.type.sizeof
    head_range = (0, 0)
    if head.address is not None:
        head_range = _get_address(head), head.type.sizeof
    if not task.is_lazy:  # the link is the first word that points into the next task
        address, data = ram.to_address(int(pointer)), get_value_bytes(task)
        for offset in range(0, size - word_size + 1, word_size):
            link = int.from_bytes(data[offset : offset + word_size], "little")
            if 0 <= link - address < size:
                addend = ram.to_address(address - link)
                add_batch_range(address, size, offset, addend, *head_range)
                return
    elif pointer.address is not None:  # each node is only the link of a large task
        address = _get_address(pointer)
        addend = ram.to_address(address - _get_address(task))
        add_batch_range(address, word_size, 0, addend, *head_range)


def _read_elements(key: str, array: gdb.Value) -> list[gdb.Value]:
    element_size = array.type.strip_typedefs().target().sizeof
    count = array.type.sizeof // element_size
    if count > MAX_ENTRY_COUNT:
        raise ExpressionError(
            f'In "rpi tasks {key}": {count} entries are too many; the limit is'
            f" {MAX_ENTRY_COUNT}.  Write a part as FIRST_ENTRY@COUNT."
        )
    is_small = array.type.sizeof <= MAX_PREFETCH_SIZE
    if is_small and element_size <= MAX_PREFETCHED_ENTRY_SIZE:
        try:
            array.fetch_lazy()
        except gdb.MemoryError:  # GDB has requested only its first packet
            add_batch_range(_get_address(array), array.type.sizeof)
            raise
    return [array[index] for index in range(count)]


def _dereference(value: gdb.Value) -> gdb.Value | None:
    """Returns the task that value is or points to, or None for a null pointer."""
    if get_type_code(value) in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
        if not int(value):
            return None
        if get_type_code(value) == gdb.TYPE_CODE_PTR:
            ram.require_ram(int(value))
            return _prefetch(value.dereference())
    return value


def _prefetch(value: gdb.Value) -> gdb.Value:
    if value.type.sizeof <= MAX_PREFETCHED_ENTRY_SIZE:
        value.fetch_lazy()
    return value


def _get_address(task: gdb.Value) -> int:
    if task.address is None:
        raise ExpressionError(f"A task must be in memory, but one is {task}.")
    return ram.to_address(int(task.address))
