"""Gives the proxy the kernel's tasks, whenever the user asks for threads."""

from contextlib import suppress

import gdb

from pistub.commands.connect import proxy
from pistub.commands.hooks import add_hook
from pistub.errors import UserError
from pistub.rsp import task_list
from pistub.rsp.packets import OK
from pistub.views.arm.banks import GENERAL_REGISTERS
from pistub.views.gdb_api.cli import run_command
from pistub.views.gdb_api.inferior import get_gdb_connection
from pistub.views.gdb_api.read_batch import release_batch, run_batched
from pistub.views.gdb_api.threads import (
    get_core_count,
    is_task,
    list_threads,
    restore_selection,
)
from pistub.views.stack.unwinder import unwinder
from pistub.views.tasks.description import Description
from pistub.views.tasks.empty_frame import empty_frame_unwinder
from pistub.views.tasks.kernels import find_description
from pistub.views.tasks.listing import list_read_errors
from pistub.views.tasks.ram import get_word_size
from pistub.views.tasks.task import Task, read_tasks

THREAD_HOOKS = (
    "hook-thread",
    "thread hook-apply",
    "thread apply hook-all",
    "thread hook-find",
)

_sent_description: Description | None = None
_holds_batch = False


def update_task_threads() -> None:
    """An error is only a warning, so that the cores' threads stay usable."""
    global _sent_description
    if not _is_stopped_with_proxy():
        return
    empty_frame_unwinder.enabled = get_word_size() == 4
    description, tasks = None, []
    try:
        description = find_description()
        if description == _sent_description and (not description or _is_list_current()):
            return
        if description:
            result = read_tasks(description)
            tasks = result.tasks
            for message in list_read_errors(result):
                _print_warning(message)
    except (UserError, gdb.error) as error:
        _print_warning(str(error))
    _send_tasks(tasks)
    _sent_description = description


def prepare_thread_listing() -> None:
    """Fetches together what `info threads` will read to print each task's frame."""
    global _holds_batch
    update_task_threads()
    # The assembly unwinder may keep results, so none of its reads may fail.
    if not (_is_stopped_with_proxy() and _sent_description) or unwinder.enabled:
        return
    with gdb.with_parameter("print thread-events", False):
        threads = list_threads()
    numbers = [str(each.num) for each in threads if is_task(each)]
    started_count = sum("parked" not in (each.name or "") for each in threads)
    # Selecting another core would discard the batch, as it has its own mappings.
    if numbers and started_count == len(numbers) + 1:
        _holds_batch = True
        with suppress(gdb.error), restore_selection():
            run_batched(lambda: _print_frames(numbers), keeps_data=True)


def _print_frames(thread_numbers: list[str]) -> None:
    try:
        run_command(f"info threads {' '.join(thread_numbers)}")
    finally:
        gdb.invalidate_cached_frames()  # they may result from failed reads


def finish_thread_listing() -> None:
    global _holds_batch
    if _holds_batch:
        _holds_batch = False
        with suppress(gdb.error):  # the connection may have closed
            release_batch()


def _is_stopped_with_proxy() -> bool:
    thread = gdb.selected_thread()
    return bool(proxy.is_connected and thread and thread.is_stopped())


def _is_list_current() -> bool:
    return bool(get_gdb_connection().send_packet(task_list.TASK_LIST_QUERY) == OK)


def _print_warning(message: str) -> None:
    gdb.write(f"warning: {message}\n", gdb.STDERR)


def _send_tasks(tasks: list[Task]) -> None:
    send_packet = get_gdb_connection().send_packet
    for task in tasks:
        fields = task.address, task.name, task.state, task.core, _encode_registers(task)
        send_packet(task_list.encode_task(task_list.TaskThread(*fields)))
    reply = send_packet(task_list.TASK_LIST_END + b"%d" % get_core_count())
    if reply == task_list.REGISTERS_CHANGED:
        run_command("maintenance flush register-cache")
    with gdb.with_parameter("print thread-events", False):
        gdb.selected_inferior().threads()  # which requests the list


def _encode_registers(task: Task) -> str:
    word_size, text = get_word_size(), ""
    for name in GENERAL_REGISTERS[8 * word_size]:
        size, value = 4 if name == "cpsr" else word_size, task.registers.get(name)
        text += (
            "xx" * size if value is None else value.to_bytes(8, "little")[:size].hex()
        )
    return text


for _name in THREAD_HOOKS:
    add_hook(_name, update_task_threads)
add_hook("info hook-threads", prepare_thread_listing)
add_hook("info hookpost-threads", finish_thread_listing)
gdb.events.before_prompt.connect(finish_thread_listing)  # an error skips the hook
