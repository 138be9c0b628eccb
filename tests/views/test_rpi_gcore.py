"""`rpi gcore`: a GDB with no board and no helper must show what the live one did."""

import signal

import pytest

from harness import build
from harness.boards import HYPERVISOR_BOARDS

STACK_TOP = 0x400000  # boot.S leaves too little room for crash.c
UNSAVED_ADDRESS, EXTRA_ADDRESS = 0x1000000, 0x2000000
SPI_OFFSET = 0x204000


def run_to_crash(board, debug, program, **options):
    flags = ["-O0"] + ["-DSECOND_CORE"] * (board.name in HYPERVISOR_BOARDS)
    elf = program("views/crash.c", flags=flags)
    gdb = debug(elf, **options)
    gdb.run("tbreak *main", "continue", f"set $sp = {STACK_TOP}")
    assert "SIGSEGV" in gdb.run("continue")
    return elf, gdb


def open_core(open_gdb, elf, path):
    """Returns a stock GDB, and what it printed for the file."""
    gdb = open_gdb(elf)
    gdb.run(f"cd {path.parent}")
    output = gdb.run(f"core-file {path.name}")
    assert "warning" not in output, output
    return gdb, output


def read_general_registers(board, gdb):
    prefix, count = ("r", 13) if board.bits == 32 else ("x", 31)
    names = [f"${prefix}{n}" for n in range(count)] + ["$sp", "$pc", "$cpsr"]
    return gdb.evaluate_integers(*names)


def test_core_file_matches_the_board(board, debug, program, open_gdb, tmp_path):
    elf, live = run_to_crash(board, debug, program, helper=True)
    path = tmp_path / "my cores" / "core"
    path.parent.mkdir()
    float_register = "$d15" if board.bits == 32 else "$d31.f"
    if board.name == "pi1":
        live.run("set $cpacr = 0xf00000", "set $fpexc = 1 << 30")
    live.run(f"set var {float_register if board.bits == 32 else '$v31.f64[0]'} = 1.5")
    live.run(f"set *(int *){EXTRA_ADDRESS} = 77", "up 2")
    received_size = len(live.pi.capture.received)
    output = live.run(f'rpi gcore "{path}" {EXTRA_ADDRESS},+4')
    assert len(live.pi.capture.received) - received_size < 200_000  # `zeros` has 1 MiB
    assert "Not saved" not in output and live.evaluate_integer("depth") == 2
    live.run("frame 0")

    core, output = open_core(open_gdb, elf, path)
    assert "signal SIGSEGV" in output
    for command in (
        "backtrace",
        "output changed",
        "output list->next->value",
        "output ((struct node *)&end)->value",
        "output zeros[500000]",
        f"output *(int *){EXTRA_ADDRESS}",
    ):
        assert core.run(command) == live.run(command)
    assert "in main" in core.run("backtrace -1")
    assert core.format_value(float_register) == "1.5"
    assert "Cannot access" in core.run_expecting_error(f"x {UNSAVED_ADDRESS}")
    assert read_general_registers(board, core) == read_general_registers(board, live)
    if board.name in HYPERVISOR_BOARDS:  # core 1 is parked, and is omitted
        assert "(LWP 3)" in core.run("thread 2")
        live.run("thread 3")
        assert read_general_registers(board, core) == read_general_registers(
            board, live
        )
        assert "run (core=2)" in core.run("frame")


@pytest.mark.boards("pi1")
def test_errors_and_ctrl_c_leave_no_file(debug, program, open_gdb, tmp_path):
    elf = program("add.c")
    gdb = debug(elf, helper=True, trace=True)
    path = tmp_path / "notes"
    path.write_text("text")
    for argument, expected in {
        f"{path}": "exists, and is not a core file",
        f"{tmp_path}": "is not a regular file",
        f"{tmp_path}/none/core": "No such file or directory",
        f"{tmp_path}/core 0x8000": 'Invalid argument "0x8000"',
        f"{tmp_path}/core 0,+0x20000000": "exceeds 256 MiB",
    }.items():
        assert expected in gdb.run_expecting_error(f"rpi gcore {argument}")

    def interrupt_at_first_request(data):
        if b"qpistub.crcs" in data:
            gdb.pi.capture.corrupt_to_board = bytes
            gdb.process.send_signal(signal.SIGINT)
        return data

    gdb.pi.capture.corrupt_to_board = interrupt_at_first_request
    gdb.start(f"rpi gcore {tmp_path}/core")
    gdb.expect("<<gdb>>")
    assert "Saved" not in gdb.transcript
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "text"

    # The SPI controller, which the stub itself does not use.
    address = gdb.pi.board.peripherals + SPI_OFFSET
    gdb.run(f"set $sp_irq = {address}")
    gdb.pi.capture.accesses.clear()
    output = gdb.run(f"rpi gcore {tmp_path}/core {address:#x},+16")
    assert f"limits):\n  {address:#x},+0x400 of a requested range\n" in output
    offsets = {access.offset & -0x1000 for access in gdb.pi.capture.accesses}
    assert SPI_OFFSET not in offsets


@pytest.mark.boards(*HYPERVISOR_BOARDS)
@pytest.mark.extended
def test_high_half_kernel_after_target_remote(board, boot, open_gdb, program, tmp_path):
    high = 0xC0000000 if board.bits == 32 else 0xFFFFFFFF00000000
    flags = [f"-DHIGH={high:#x}", "-DWITH_VECTORS=0"]
    flags += [f"-Wl,--defsym=high={high:#x},--defsym=low={board.load_address:#x}"]
    script = build.PROGRAMS / "hyp" / "high_half.ld"
    sources = "hyp/high_half.c", "hyp/vectors.S"
    elf = program(*sources, flags=flags, boot=False, script=script)
    gdb, path = open_gdb(elf, helper=True), tmp_path / "core"
    gdb.run(f"target remote {boot().port}", "load", "maintenance flush register-cache")

    # Nothing is mapped at the link addresses yet, and the ELF must not stand in.
    assert f"  {high + board.load_address:#x},+" in gdb.run(f"rpi gcore {path}")
    core, _ = open_core(open_gdb, elf, path)
    assert "Cannot access" in core.run_expecting_error("print counter")

    gdb.run("break run_high", "continue", "watch counter", "continue")
    assert "Not saved" not in gdb.run(f"rpi gcore {path}")
    core, _ = open_core(open_gdb, elf, path)
    assert core.evaluate_integer("counter") == 7
    assert core.run("frame") == gdb.run("frame")
