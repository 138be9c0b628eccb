"""The table of `rpi tasks`, and the stack errors below it."""

import os
import textwrap
from typing import NamedTuple

import gdb

from pistub.views.gdb_api.style import apply_style, pad_text, truncate_text
from pistub.views.gdb_api.symbols import find_symbol, is_code
from pistub.views.layout import LINE_WIDTH
from pistub.views.tasks.task import Task, TaskList

MAX_NAME_WIDTH, MAX_STATE_WIDTH = 18, 14


class Column(NamedTuple):
    title: str
    cells: list[str]
    is_numeric: bool = False


def render_tasks(task_list: TaskList) -> list[str]:
    tasks, notes = task_list.tasks, list_read_errors(task_list)
    for task in tasks:
        notes += _list_stack_errors(task, tasks)
    lines = _render_table(tasks) if tasks else ["There are no tasks."]
    for note in notes:
        lines += textwrap.wrap(note, LINE_WIDTH, subsequent_indent="  ")
    return lines


def _render_table(tasks: list[Task]) -> list[str]:
    names = [("* " if task.core is not None else "  ") + task.name for task in tasks]
    columns = [
        Column("  Task", [truncate_text(name, MAX_NAME_WIDTH) for name in names]),
        Column("State", [truncate_text(_get_state(t), MAX_STATE_WIDTH) for t in tasks]),
        *_make_stack_columns(tasks),
        Column("Where", [_format_location(task) for task in tasks]),
    ]
    lines = [""] * (len(tasks) + 1)
    for title, cells, is_numeric in columns:
        if any(cells):
            cells = [title, *(cell or "-" for cell in cells)]
            width = max(map(len, cells))
            for row, cell in enumerate(cells):
                lines[row] += pad_text(cell.rjust(width * is_numeric), width + 2)
    return [truncate_text(line.rstrip(), LINE_WIDTH) for line in lines]


def _get_state(task: Task) -> str:
    """A kernel may keep its running task in the ready state."""
    if task.core is None or task.state.lower() not in ("", "ready", "running"):
        return task.state
    return task.state if task.state.lower() == "running" else "running"


def _make_stack_columns(tasks: list[Task]) -> list[Column]:
    def subtract(
        title: str, ends: list[int | None], starts: list[int | None]
    ) -> Column:
        cells = [
            "" if end is None or start is None else str(end - start)
            for end, start in zip(ends, starts)
        ]
        return Column(title, cells, is_numeric=True)

    starts = [task.stack_start for task in tasks]
    ends = [task.stack_end for task in tasks]
    pointers = [task.get_saved_sp() for task in tasks]
    lowest = [
        None if task.unused_size is None else (task.stack_start or 0) + task.unused_size
        for task in tasks
    ]
    for index, (task, sp) in enumerate(zip(tasks, pointers)):
        if sp is not None and task.stack_end and task.get_stack_distance(sp):
            pointers[index] = None  # a note says where it is
    if not any(ends):
        return [
            subtract("Free", pointers, starts),
            subtract("Min free", lowest, starts),
        ]
    return [
        subtract("Used", ends, pointers),
        subtract("Peak", ends, lowest),
        subtract("Size", ends, starts),
    ]


def _format_location(task: Task) -> str:
    if "pc" not in task.registers:
        return ""
    pc = task.registers["pc"]
    if not (symbol := find_symbol(pc)):
        return apply_style("address", f"{pc:#x}")
    source = _find_source_line(pc)
    if not source.symtab:
        return symbol.format("function")
    file_name = apply_style("filename", os.path.basename(source.symtab.filename))
    return f"{apply_style('function', symbol.name)} at {file_name}:{source.line}"


def _find_source_line(pc: int) -> gdb.Symbol | gdb.Symtab_and_line:
    """In inlined code, it is the call's line, which the inlined symbol holds."""
    block, functions = gdb.selected_inferior().progspace.block_for_pc(pc), []
    while block:
        functions += [block.function] if block.function else []
        block = block.superblock
    return functions[-2] if len(functions) > 1 else gdb.find_pc_line(pc)


def list_read_errors(task_list: TaskList) -> list[str]:
    names: dict[str, list[str]] = {}
    for task in task_list.tasks:
        error, pc = task.error, task.registers.get("pc", 0)
        if not error and task.core is None and not is_code(pc):
            error = f"Its saved PC, {pc:#x}, is not in the program's code."
        if error:
            names.setdefault(error, []).append(task.name)
    errors = [f"{', '.join(each)}: {error}" for error, each in names.items()]
    return [task_list.error, *errors] if task_list.error else errors


def _list_stack_errors(task: Task, tasks: list[Task]) -> list[str]:
    start, end, sp = task.stack_start, task.stack_end, task.get_saved_sp()
    if start is None:
        return []
    if sp is not None and (sp < start or end and sp > end):
        side = "below" if sp < start else "above"
        note = f"SP is {sp:#x}, {task.get_stack_distance(sp)} bytes {side} its stack"
        if owner := _find_stack_owner(sp, task, tasks):
            note += f", in the stack of {owner.name}"
    elif task.unused_size == 0:
        note = "Its whole stack has been used, so it may have overflowed"
        if owner := _find_stack_owner(start - 1, task, tasks):
            note += f" into the stack of {owner.name}"
    else:
        return []
    return [f"{task.name}: {note}."]


def _find_stack_owner(address: int, task: Task, tasks: list[Task]) -> Task | None:
    for other in tasks:
        if other is not task and other.stack_end:
            if not other.get_stack_distance(address):
                return other
    return None
