"""`rpi tasks`, and a kernel's tasks as threads."""

import re

import pytest

DESCRIPTION = [
    "rpi tasks table tasks",
    "rpi tasks used $task.state != UNUSED",
    "rpi tasks current cpus[0].proc",
    "rpi tasks name $task.name",
    "rpi tasks state $task.state",
    "rpi tasks stack $task.stack, sizeof stacks[0]",
    "rpi tasks fill 0xdeadbeef",
]
FRAMES = {32: "r4-r12 lr", 64: "x19-x30"}
RESTORE = {32: "swtch, r1 = $task.context", 64: "swtch, x1 = $task.context"}
THREAD = re.compile(r'(?m)^[ *] (\d+) +Thread \d+ "(.*?)"(?: \((.*?)\))?')


@pytest.fixture
def start_kernel(board, debug, program):
    """Stops in the second round, when every task that can run has run."""

    def start(source, *flags, helper=True, is_described=False):
        gdb = debug(program(f"tasks/{source}.c", flags=["-O0", *flags]), helper=helper)
        if not helper:
            gdb.run("source host/gdbinit.py")
        if is_described:
            gdb.run(
                *DESCRIPTION, f"rpi tasks frame $task.context, {FRAMES[board.bits]}"
            )
        gdb.run("break end_round", "continue", "continue")
        return gdb

    return start


def read_table(gdb):
    """Returns the cells of each row by the task's name, and the text below them."""
    header, *lines = gdb.run("rpi tasks").splitlines()
    assert max(map(len, lines)) <= 80
    titles = re.split(r"  +", header.strip())
    rows = [line for line in lines if re.match(r"[ *] \S.*  ", line)]
    cells = [dict(zip(titles, re.split(r"  +", row[2:]))) for row in rows]
    notes = " ".join(" ".join(lines[len(rows) :]).split())
    return {row["Task"]: row for row in cells}, notes


def read_threads(gdb):
    """Returns {name: (number, state)}."""
    matches = THREAD.findall(gdb.run("info threads"))
    return {name: (int(number), state) for number, name, state in matches}


def list_functions(backtrace):
    return re.findall(r"(?m)^#\d+ +(?:\w+ in )?(\w+) \(", backtrace)


def count_requests(gdb, *commands):
    since = len(gdb.pi.capture.sent)
    gdb.run(*commands)
    return bytes(gdb.pi.capture.sent[since:]).count(b"\xfb")


def run_with_request_limit(gdb, command, max_count):
    """Does not count baud rate changes, or the CRCs of code, which a session reuses."""
    since = len(gdb.pi.capture.sent)
    output = gdb.run(command)
    sent = bytes(gdb.pi.capture.sent[since:])
    requests = re.findall(rb"\xfb[A-Z](?!&?Qpistub\.(?:baud|page)|qpistub#)", sent)
    assert 0 < len(requests) <= max_count
    return output


def test_stack_use_and_overflow_without_the_proxy(board, start_kernel):
    gdb = start_kernel("cooperative", helper=False, is_described=True)
    size = gdb.evaluate_integer("sizeof stacks[0]")
    rows, notes = read_table(gdb)
    assert [(name, row["State"]) for name, row in rows.items()] == [
        ("first", "running"),
        ("waiter", "WAITING"),
        ("worker", "READY"),
    ]
    assert not notes and rows["first"]["Where"].startswith(
        "end_round at cooperative.c:"
    )
    assert rows["waiter"]["Where"].startswith("yield at")
    peak = gdb.evaluate_integer("(char *)stacks[3] - (char *)tasks[2].context")
    cells = [int(rows["waiter"][title]) for title in ("Used", "Peak", "Size")]
    assert cells == [peak, peak, size]

    gdb.run(f"rpi tasks restore {RESTORE[board.bits]}")
    assert read_table(gdb) == (rows, "")

    gdb.run("set var recursion_depth = 16", "continue")
    rows, notes = read_table(gdb)
    assert rows["worker"]["Used"] == "-"
    assert re.search(
        r"worker: SP is \w+, \d+ bytes below its stack, in .* waiter", notes
    )
    gdb.run("set var tasks[3].context = stacks[3] + 16", "set var stacks[3][0] = 0")
    rows, notes = read_table(gdb)
    assert rows["worker"]["Peak"] == str(size)
    assert "it may have overflowed into the stack of waiter." in notes


def test_tasks_as_threads(board, start_kernel):
    gdb = start_kernel("cooperative", is_described=True)
    first_number = 2 if board.name == "pi1" else 5
    gdb.run("continue")
    round_cost = count_requests(gdb, "continue", "stepi")

    threads = read_threads(gdb)
    assert threads["core 0"] == (1, "running first") and "first" not in threads
    assert threads["waiter"] == (first_number, "WAITING")
    assert threads["worker"] == (first_number + 1, "READY")
    functions = list_functions(gdb.run("thread apply all backtrace 2"))
    assert functions[:4] == ["yield", "recurse", "yield", "wait_for_event"]
    assert functions[-2:] == ["end_round", "run_first"]

    gdb.run(f"thread {first_number}", "up", "info threads", "rpi tasks")
    assert gdb.format_value("event_number") == "42"
    gdb.run("set var event_number = 0", "frame 0")
    assert gdb.format_value("$r0" if board.bits == 32 else "$x0") == "<unavailable>"
    gdb.run_expecting_error("set var $sp = 0")
    pc = gdb.run("thread apply 1 print/x $pc").split("=")[-1]
    for command in ("step", "next", "stepi", "finish", "until", "advance yield"):
        assert "is a suspended task" in gdb.run_expecting_error(command)
    output = gdb.run("with scheduler-locking on -- continue")
    assert "A suspended task cannot run on its own" in output
    assert gdb.run("thread apply 1 print/x $pc").endswith(pc)

    gdb.run(f"thread {first_number}")
    assert 'Thread 1 "core 0" hit Breakpoint 1' in gdb.run("continue")
    gdb.run("continue")
    assert count_requests(gdb, "continue", "stepi") == round_cost
    assert read_threads(gdb) == threads

    gdb.run("tbreak recurse", "continue")
    threads = read_threads(gdb)
    assert threads["core 0"] == (1, "running worker") and "worker" not in threads
    assert threads["waiter"][0] == first_number and "first" in threads

    for command in ("load", "rpi load"):
        gdb.run(f"thread {first_number}", command)
        assert gdb.evaluate_integers("$_thread", "$pc") == (1, board.load_address)
        gdb.run("continue")
        assert read_threads(gdb)["waiter"] == (first_number, "READY")


@pytest.mark.parametrize(
    "flags", ["-g", pytest.param("-g0", marks=pytest.mark.extended)]
)
def test_freertos_is_built_in(board, start_kernel, flags):
    gdb = start_kernel("preemptive", flags)
    rows, notes = read_table(gdb)
    states = {name: row["State"] for name, row in rows.items()}
    assert states == {
        "ping": "running",
        "pong": "ready",
        "a<b & 'c'": "blocked",
        "idle": "suspended",
    }
    size, frame_size = (512, 68) if board.bits == 32 else (1024, 288)
    assert not notes and rows["a<b & 'c'"]["Free"] == str(size - frame_size)
    assert rows["a<b & 'c'"]["Min free"] == str(size - frame_size)

    threads, argument = read_threads(gdb), "$r0" if board.bits == 32 else "$x0"
    for name, number in (("a<b & 'c'", 102), ("idle", 103)):
        gdb.run(f"thread {threads[name][0]}")
        values = gdb.evaluate_integers(argument, "$pc - (void *)run_task", "$cpsr")
        assert values == (number, 0, 0x5F if board.bits == 32 else 0x344)
    assert "run_task" in gdb.run(f"thread apply {threads['pong'][0]} backtrace 3")


@pytest.mark.boards("pi1", "pi3")
def test_xv6_is_built_in(start_kernel):
    gdb = start_kernel("cooperative", "-DXV6")
    rows, notes = read_table(gdb)
    assert list(rows) == ["first", "waiter", "worker"] and not notes
    assert rows["first"]["Size"] == "4096"
    backtrace = gdb.run(f"thread apply {read_threads(gdb)['waiter'][0]} backtrace 3")
    assert list_functions(backtrace) == ["yield", "wait_for_event", "run_waiter"]

    description = gdb.run("rpi tasks show").splitlines()
    gdb.run("rpi tasks name sizeof $task.name + $index")
    assert list(read_table(gdb)[0]) == ["8", "10", "11"]
    gdb.run("rpi tasks clear", *description)
    assert read_table(gdb) == (rows, "")


@pytest.mark.boards("pi1")
def test_corrupt_lists_and_invalid_descriptions(board, start_kernel):
    gdb = start_kernel("cooperative")
    assert "neither FreeRTOS nor xv6" in gdb.run_expecting_error("rpi tasks")
    gdb.run(*DESCRIPTION)
    assert 'Describe the saved registers with "rpi tasks frame"' in read_table(gdb)[1]
    gdb.run("rpi tasks restore yield, r0 = 0")
    assert re.search('worker: yield cannot follow "bl .*" at 0x', read_table(gdb)[1])
    gdb.run("rpi tasks restore end_round, r0 = 0")
    assert "without loading SP and PC from the task" in read_table(gdb)[1]

    for line, message in [
        ("frame $task.context, r4-r16 lr", "is listed twice"),
        ("frame $task.context, x19 lr", '"x19" is not a register'),
        ("frame $task.context, r4", "neither pc nor lr"),
        ("name $task.title", 'In "rpi tasks name": There is no member named title'),
        ("used $task.state = UNUSED", "Writing to memory is not allowed"),
        ("used (yield(), 1)", "may-call-functions is off"),
        ("table tasks[0]@1000", "1000 entries are too many"),
        ("current $task.next", "task has no value here"),
        ("table round_count", "is not an array"),
        ("list tasks", 'also needs "rpi tasks next"'),
    ]:
        gdb.run(*DESCRIPTION, f"rpi tasks restore {RESTORE[32]}", f"rpi tasks {line}")
        assert message in gdb.run_expecting_error("rpi tasks")
        assert re.search(
            f"(?s)warning: .*{message}.*end_round", gdb.run("info threads")
        )
    assert "Usage: rpi tasks fill WORD" in gdb.run_expecting_error("rpi tasks fill")

    gdb.run("rpi tasks list cpus[0].proc", "rpi tasks next $task.next")
    for pointer, message in [
        ("&tasks[0]", ""),
        ("0", ""),
        ("&tasks[2]", "is corrupt: it reaches the task at"),
        ("0xdead0000", "is corrupt: Cannot access memory at address 0xdead0000"),
        (f"{board.peripherals + 0x201000}", "which is a peripheral"),
    ]:
        gdb.run(f"set var tasks[3].next = {pointer}")
        rows, notes = read_table(gdb)
        assert list(rows) == ["first", "waiter", "worker"]
        assert message in notes and bool(notes) == bool(message)
        assert "worker" in read_threads(gdb)


@pytest.mark.boards("pi1")
@pytest.mark.extended
def test_thread_list_longer_than_a_packet(start_kernel):
    gdb = start_kernel("cooperative", is_described=True)
    gdb.run("rpi tasks table *(char (*)[200][4])stacks", "rpi tasks used 1")
    gdb.run("rpi tasks name 1000 + $index", "rpi tasks state 0", "rpi tasks stack 0")
    gdb.run("rpi tasks frame tasks[2].context, r4-r12 lr")
    assert len(read_threads(gdb)) == 201


def test_round_trips_do_not_grow_with_the_task_count(board, start_kernel):
    gdb = start_kernel("preemptive", "-DTASK_COUNT=30")
    free_size = 512 - 68 if board.bits == 32 else 1024 - 288
    row = f"blocked +{free_size} +{free_size} +run_task"
    for task_count in (30, 4):
        # A reply holds 4 KiB, which is only 14 frames of a 64-bit task.
        max_count = 8 if (task_count, board.bits) == (30, 64) else 5
        table = run_with_request_limit(gdb, "rpi tasks", max_count)
        assert len(table.splitlines()) == 1 + task_count
        assert len(re.findall(row, table)) == task_count - 3
        threads = run_with_request_limit(gdb, "info threads", max_count + 1)
        assert len(re.findall(r"\(blocked\) +run_task", threads)) == task_count - 3
        gdb.run("set var xDelayedTaskList1.xListEnd.pxNext = &tasks[2].xStateListItem")


@pytest.mark.boards("pi1", "pi3")
@pytest.mark.extended
def test_list_of_large_tasks_is_read_together(board, start_kernel):
    gdb = start_kernel("cooperative", "-DPADDING_SIZE=1024", is_described=True)
    expected = run_with_request_limit(gdb, "rpi tasks", 4)
    assert re.search("waiter +WAITING .* yield", expected)
    gdb.run("rpi tasks list cpus[0].proc", "rpi tasks next $task.next")
    assert run_with_request_limit(gdb, "rpi tasks", 6) == expected


@pytest.mark.boards("pi1")
@pytest.mark.extended
def test_no_batch_outlives_its_command(board, start_kernel):
    gdb = start_kernel("preemptive")
    for command in ("rpi tasks", "info threads"):
        gdb.run(command)
        assert count_requests(gdb, "print tasks[2].pxStack") == 1
    gdb.run_expecting_error("info threads 1-")
    assert count_requests(gdb, "print tasks[2].pxStack") == 1
