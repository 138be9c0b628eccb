"""Reads a kernel's tasks, as its description says."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import gdb

from pistub.views.gdb_api.read_batch import run_batched
from pistub.views.tasks import ram
from pistub.views.tasks.context import Registers, read_context
from pistub.views.tasks.cores import Core, read_cores
from pistub.views.tasks.description import (
    Description,
    convert_to_integer,
    evaluate,
    evaluate_integer,
    forbid_side_effects,
    get_type_code,
    split_arguments,
)
from pistub.views.tasks.entries import Entry, cache_list_heads, find_entries
from pistub.views.tasks.restore_code import RestoreError

MAX_TEXT_SIZE = 32
MAX_SCAN_SIZE = 1 << 20


@dataclass
class Task:
    address: int
    name: str
    state: str = ""
    stack_start: int | None = None  # the lowest address
    stack_end: int | None = None
    core: int | None = None  # that runs it
    registers: Registers = field(default_factory=dict)  # of a core: only SP and PC
    error: str = ""  # why it has no registers
    unused_size: int | None = None  # of the stack's low end, which holds the fill word
    pushed_size: int = 0  # of its saved registers, if they are on the stack

    def get_saved_sp(self) -> int | None:
        """Returns the lowest address that the task uses now."""
        sp = self.registers.get("sp")
        return None if sp is None else sp - self.pushed_size

    def get_stack_distance(self, sp: int) -> int:
        """Returns how far sp is outside the stack, or from its only known end."""
        if self.stack_start is None:
            return 0
        return max(self.stack_start - sp, sp - (self.stack_end or self.stack_start), 0)


@dataclass
class TaskList:
    tasks: list[Task]
    error: str  # why the list is incomplete


def read_tasks(description: Description, scans_stacks: bool = False) -> TaskList:
    cores = read_cores()
    with forbid_side_effects():
        task_list = run_batched(lambda: _read_task_list(description, cores))
        if scans_stacks and "fill" in description:
            _scan_stacks(task_list.tasks, evaluate_integer("fill", description["fill"]))
    return task_list


def _read_task_list(description: Description, cores: dict[int, Core]) -> TaskList:
    reader = ram.BlockReader()
    with cache_list_heads(description):
        entries, error_message = find_entries(description)
        tasks = [_read_task(description, entry, reader) for entry in entries]
        if "current" in description:
            _find_running_tasks(description["current"], entries, tasks, cores)
        for entry, task in zip(entries, tasks):
            if task.core is None:
                task.registers, task.error = _read_registers(description, entry, reader)
                task.pushed_size = reader.count_used_below(task.registers.get("sp", 0))
    return TaskList(tasks, error_message)


def _read_registers(
    description: Description, entry: Entry, reader: ram.BlockReader
) -> tuple[Registers, str]:
    """Returns the registers, or else an error."""
    try:
        return read_context(description, reader, **entry.variables), ""
    except RestoreError as error:
        return {}, str(error)
    except gdb.MemoryError as error:
        return {}, f"Its context is unreadable: {error}."


def _scan_stacks(tasks: list[Task], fill_word: int) -> None:
    ranges = [(task, each) for task in tasks if (each := _get_scan_range(task))]
    sizes = ram.count_fill_bytes([each for _, each in ranges], fill_word & 0xFFFFFFFF)
    if any(sizes):  # otherwise the kernel does not fill its stacks
        for (task, _), size in zip(ranges, sizes):
            task.unused_size = size


def _get_scan_range(task: Task) -> tuple[int, int] | None:
    """Returns the address and size of the part of the stack that may be unused."""
    start, sp = task.stack_start, task.get_saved_sp()
    end = task.stack_end or sp
    if not (start and end) or not 0 < end - start <= MAX_SCAN_SIZE:
        return None
    return start, (sp if sp and start <= sp <= end else end) - start


def _read_task(description: Description, entry: Entry, reader: ram.BlockReader) -> Task:
    if isinstance(structure := entry.variables["task"], gdb.Value):
        reader.add_value(structure)
    task = Task(entry.address, _read_text(description, "name", entry, reader))
    task.name = task.name or f"task {entry.variables['index']}"
    task.state = _read_text(description, "state", entry, reader)
    with suppress(gdb.MemoryError):
        if "stack" in description:
            start, *size = (
                evaluate_integer("stack", expression, **entry.variables)
                for expression in split_arguments(description["stack"])
            )
            task.stack_start = ram.to_address(start) or None
            if size and task.stack_start:
                task.stack_end = task.stack_start + size[0]
    return task


def _read_text(
    description: Description, key: str, entry: Entry, reader: ram.BlockReader
) -> str:
    if key not in description:
        return ""
    try:
        value = evaluate(key, description[key], **entry.variables)
        if get_type_code(value) == gdb.TYPE_CODE_ARRAY:
            size = min(value.type.sizeof, MAX_TEXT_SIZE)
            if value.is_lazy and value.address is not None:
                data = reader.read_bytes(ram.to_address(int(value.address)), size)
            else:
                data = bytes(int(value[index]) & 0xFF for index in range(size))
        elif get_type_code(value) == gdb.TYPE_CODE_PTR:
            data = ram.read_ram_in_page(int(value), MAX_TEXT_SIZE) if value else b""
        elif get_type_code(value) == gdb.TYPE_CODE_ENUM:
            return str(value)
        else:
            return str(convert_to_integer(key, value))
    except gdb.MemoryError:
        return "?"
    text = data.split(b"\0")[0].decode("utf-8", "replace")
    return "".join(each if each.isprintable() else "?" for each in text)


def _find_running_tasks(
    expression: str, entries: list[Entry], tasks: list[Task], cores: dict[int, Core]
) -> None:
    """Without $core, the task runs on the core whose SP is nearest to its stack."""
    is_per_core, errors = re.search(r"\$core\b", expression), []
    for numbers in [[each] for each in cores] if is_per_core else [list(cores)]:
        try:
            value = evaluate("current", expression, core=numbers[0])
            current = convert_to_integer("current", value)
        except gdb.MemoryError as error:  # the other cores' reads join the batch
            errors.append(error)
            continue
        is_index = get_type_code(value) != gdb.TYPE_CODE_PTR
        for entry, task in zip(entries, tasks):
            if current == (entry.variables["index"] if is_index else task.address):
                task.core, sp = min(
                    (
                        (each, sp)
                        for each in numbers
                        for sp in cores[each].stack_pointers
                    ),
                    key=lambda pair: task.get_stack_distance(pair[1]),
                )
                task.registers = {"sp": sp, "pc": cores[task.core].pc}
    if errors and tasks:
        raise errors[0]
