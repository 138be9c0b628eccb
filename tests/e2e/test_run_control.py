"""Breakpoints, steps, faults and calls, with stock GDB."""

import functools
import operator
import re

import pytest

from harness import build, wait_until
from harness.boards import AARCH32_BOARDS
from harness.registers import list_registers

aarch32_only = pytest.mark.boards(*AARCH32_BOARDS)
MAX_HW_BREAKPOINTS = 6


@pytest.fixture
def stop_in(debug, program):
    """stop_in("name") stops at the first line of that function of run_control.c."""

    def stop_in(function, *flags, **options):
        elf = program("run_control.c", flags=["-O0", *flags])
        gdb = debug(elf, **options)
        address = build.get_symbol_address(elf, function)  # GDB's has no Thumb bit
        gdb.run("tbreak main", "continue", f"set var selected_function = {address}")
        gdb.run(f"tbreak {function}", "continue")
        return gdb

    return stop_in


def count_round_trips(gdb, command):
    before = gdb.pi.capture.sent.count(b"#")
    output = gdb.run(command)
    return gdb.pi.capture.sent.count(b"#") - before, output


@pytest.mark.quick
def test_call_return_and_jump(stop_in):
    gdb = stop_in("loop_with_calls")
    assert gdb.evaluate_integer("add(1, 2)") == 3
    gdb.run("tbreak add", "continue", "return 40")
    gdb.run("set var iterations = 0", "next", "next")
    assert gdb.evaluate_integer("counter") % 1000000 == 40
    assert "SIGTRAP" in gdb.run("jump hard_coded_break")


def test_hard_coded_breakpoint_is_resumed_and_console_text_arrives(stop_in):
    gdb = stop_in("hard_coded_break")
    assert "SIGTRAP" in gdb.run("continue")
    assert "hard_coded_break" in gdb.run("backtrace")
    assert "after $the# stop\n" in gdb.run("continue")
    assert "main" in gdb.run("continue")  # the one in the loop of main


@pytest.mark.parametrize(
    "function, signal, line",
    [
        ("undefined", "SIGILL", "Undefined instruction at 0x{pc:x}."),
        ("store_to_unmapped", "SIGSEGV", "to 0xdead0000 (pc 0x{pc:x})."),
        ("call_unmapped", "SIGSEGV", " 0xdead0000."),
    ],
)
@pytest.mark.quick("pi1")
def test_a_fault_stops_at_its_instruction_even_with_an_invalid_sp(
    stop_in, function, signal, line
):
    gdb = stop_in(function)
    gdb.run("set $sp = 0xdead0010")
    output = gdb.run("continue")
    pc = gdb.evaluate_integer("$pc")
    assert signal in output and line.format(pc=pc) in output
    assert gdb.evaluate_integer("$sp") == 0xDEAD0010
    assert "no handler" in gdb.run("continue") and gdb.evaluate_integer("$pc") == pc


@pytest.mark.quick
def test_load_after_a_crash_is_a_fresh_boot(stop_in):
    gdb = stop_in("undefined")
    gdb.run("continue", "set $sp = 0", "load", "maintenance flush register-cache")
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&_start")
    assert "SIGTRAP" in gdb.run("continue")
    assert gdb.evaluate_integer("initialised") == 8


def test_monitor_reset_and_run_restore_initialised_data(program, boot, open_gdb):
    elf = program("run_control.c", linked=True)
    gdb = open_gdb(elf)
    gdb.connect(boot(elf), target="extended-remote")
    first = list_registers(gdb)
    gdb.run("continue", "monitor  RESET ", "maintenance flush register-cache")
    assert list_registers(gdb) == first
    assert gdb.evaluate_integer("initialised") == 7
    gdb.run("continue")
    assert "SIGTRAP" in gdb.run("run")
    assert gdb.evaluate_integer("initialised") == 8
    assert "monitor reset" in gdb.run("monitor help")
    output = gdb.run_expecting_error("monitor resets")
    assert "No such monitor command" in output and "Protocol error" not in output


def test_a_fault_with_no_gdb_waits_for_one(stop_in):
    gdb = stop_in("undefined")
    gdb.run("detach")
    gdb.pi.wait_for_led_changes(2)
    gdb.connect(gdb.pi)
    assert "udf" in gdb.run("x/i $pc")
    assert "Undefined instruction" in gdb.run("monitor why")


@pytest.mark.parametrize("kind", ["break", "hbreak", "tbreak"])
def test_a_hundred_breakpoints_are_hidden_and_all_hit(board, debug, program, kind):
    gdb = debug(program("straight_line.S"))
    start = gdb.evaluate_integer("&additions")
    addresses = range(start, start + 4 * 100, 4)
    original = [gdb.pi.read_word(address) for address in addresses]
    gdb.run("set breakpoint always-inserted on")
    gdb.run(*(f"{kind} *{address}" for address in addresses))
    patched_count = sum(map(operator.ne, map(gdb.pi.read_word, addresses), original))
    assert patched_count >= 100 - (MAX_HW_BREAKPOINTS if kind == "hbreak" else 0)
    gdb.assert_sections_match()
    assert gdb.evaluate_integer(f"*(unsigned *){addresses[-1]}") == original[-1]

    for number in range(1, 101):
        assert f"reakpoint {number}, " in gdb.run("continue")
    assert gdb.evaluate_integer("$pc") == addresses[-1]
    assert gdb.evaluate_integer("$r4" if board.bits == 32 else "$x4") == 99


@pytest.mark.boards("pi1")
def test_the_helper_frees_deleted_breakpoints_and_names_a_full_table(debug, program):
    def set_breakpoints(indexes):
        gdb.run(*(f"break *{0x100000 + 4 * index}" for index in indexes))

    gdb = debug(program("straight_line.S"), helper=True)
    gdb.run("tbreak *additions")
    set_breakpoints(range(200))
    gdb.run("continue", "delete")
    set_breakpoints(range(200, 300))
    gdb.run("tbreak *additions + 8", "continue")
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&additions") + 8
    set_breakpoints(range(157))
    assert "table of breakpoints is full" in gdb.run_expecting_error("continue")


@aarch32_only
@pytest.mark.parametrize("state", ["-marm", "-mthumb"])
def test_a_breakpoint_in_memcpy_works(debug, program, state):
    gdb = debug(program("copy.c", flags=["-fno-builtin", state]))
    assert "memcpy" in gdb.run("break memcpy", "continue")
    gdb.run("finish")
    assert gdb.format_value("destination").startswith('"pistub')


@aarch32_only
@pytest.mark.quick
def test_each_mode_has_its_own_registers(gdb):
    modes = {"usr": 0x10, "fiq": 0x11, "irq": 0x12, "abt": 0x17, "und": 0x1B}
    gdb.run("set $cpsr = 0x1D3")  # the later boards start in HYP mode
    for name, mode in modes.items():
        gdb.run(f"set $sp_{name} = {mode << 8}", f"set $lr_{name} = {mode << 12}")
    gdb.run("set $r8_fiq = 8", "set $spsr_irq = 0x10", "stepi")
    for name, mode in modes.items():
        gdb.run(f"set $cpsr = {0xC0 | mode}", "maintenance flush register-cache")
        assert f"M={name}" in gdb.format_value("$cpsr")
        assert gdb.evaluate_integers("$sp", "$lr") == (mode << 8, mode << 12)
        assert gdb.evaluate_integer("$r8") == (8 if name == "fiq" else 0)
        assert gdb.evaluate_integer("$spsr") == (0x10 if name == "irq" else 0)
    assert gdb.evaluate_integer("$sp_svc") == 0x8000


@aarch32_only
def test_vfp_and_system_registers(gdb):
    gdb.run("set $d3 = 2.5", "set $s0 = 0.5", "set $dacr = 0x55", "stepi")
    assert (gdb.format_value("$d3"), gdb.format_value("$s0")) == ("2.5", "0.5")
    assert "0x55" in gdb.run("info registers system")
    assert gdb.evaluate_integer("$cpacr") & 0xF00000 == 0  # the VFP is still disabled


@aarch32_only
def test_pistub_h_calls_preserve_ifsr(stop_in):
    gdb = stop_in("hard_coded_break")
    gdb.run("set $ifsr = 5", "continue", "continue")
    assert gdb.evaluate_integer("$ifsr") == 5


@aarch32_only
@pytest.mark.chip_specific
def test_stepi_masks_interrupts_and_next_takes_them(debug, program):
    gdb = debug(program("pending_interrupt.c"))
    gdb.run("break with_interrupt_pending", "continue")
    start = gdb.evaluate_integer("$pc")
    for count in range(1, 7):
        gdb.run("stepi")
        assert gdb.evaluate_integer("$pc") == start + 4 * count
    assert gdb.evaluate_integer("interrupts") == 0
    gdb.run("break wait_for_handler", "continue")
    masks = [gdb.evaluate_integer(f"cpsr_values[{i}]") & 0xC0 for i in range(3)]
    assert masks == [0x40, 0xC0, 0]
    assert any("interrupts = 100" in gdb.run("next") for _ in range(3))
    assert gdb.evaluate_integer("interrupts") == 2


@aarch32_only
def test_stepping_instructions_that_a_trap_cannot_follow(debug, program):
    gdb = debug(program("hard_to_step.S"))
    gdb.run("stepi")
    for label in ("branch_to_self", "load_own_address"):
        gdb.run(f"set $pc = &{label}", "stepi 3")
        assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer(f"&{label}")
    gdb.run("set $pc = &reads_next", "stepi 3")
    assert gdb.evaluate_integers("$r0", "$r2") == (0xE3A0202A, 42)
    gdb.run("stepi 3")
    assert gdb.evaluate_integers("$pc", "$sp") == (0xDEAD0000, 0x8000)
    assert gdb.evaluate_integer("*(int *)0x7ffc") == 0xDEAD0000
    assert "SIGSEGV" in gdb.run("stepi")


@pytest.mark.boards("pi1")
@pytest.mark.parametrize("mode", [0x13, 0x10], ids=["svc", "usr"])
def test_a_conditional_return_in_a_loop_traps_only_when_taken(debug, program, mode):
    gdb = debug(program("hard_to_step.S"))
    gdb.run(f"set $cpsr = {mode}", "set $pc = &count_down", "set $lr = &branch_to_self")
    gdb.run("set $r0 = 20000000", "step")  # hours, if each iteration were to trap
    assert gdb.evaluate_integer("$r0") == 0
    assert gdb.evaluate_integer("$pc") == gdb.evaluate_integer("&branch_to_self")


@aarch32_only
def test_a_watchpoint_sees_a_store_that_the_program_has_just_written(debug, program):
    gdb = debug(program("hard_to_step.S"))
    gdb.run("set $pc = &rewrites_itself", "watch *(int *)0x4000")
    assert "New value = 5" in gdb.run("continue")


@pytest.mark.parametrize("flags", [["-O0"], ["-O1"], ["-O1", "-mthumb"]], ids=" ".join)
def test_next_over_a_switch_computes_what_a_free_run_does(stop_in, board, flags):
    if board.bits == 64 and "-mthumb" in flags:
        flags = ["-Os"]
    gdb = stop_in("loop_with_switch", *flags, helper="-mthumb" in flags)
    gdb.run("set var iterations = 100")
    assert any("initialised = 0" in gdb.run("next") for _ in range(3))
    stepped = gdb.evaluate_integer("counter")
    gdb.run("set var counter = 0", "call loop_with_switch()")
    assert gdb.evaluate_integer("counter") == stepped != 0


@pytest.mark.parametrize("commands", [["next"], ["monitor check on", "continue"]])
def test_exit_traps_are_invisible_to_a_loop_that_reads_the_code(stop_in, commands):
    gdb = stop_in("sum_own_code")
    start, end = gdb.evaluate_integers("&_start", "&__exidx_start")
    listing = gdb.run(f"x/{(end - start + 3) // 4}xw {start}")  # without any trap
    words = [int(word, 16) for word in re.findall(r"\t0x(\w{8})\b", listing)]
    gdb.run(*commands)
    assert gdb.evaluate_integer("counter") == functools.reduce(operator.xor, words)


@pytest.mark.quick("pi2")
def test_a_range_step_stops_for_a_breakpoint_inside_and_for_ctrl_c(stop_in):
    gdb = stop_in("spin")
    counter = gdb.evaluate_integer("&counter")
    gdb.resume("next")
    wait_until(lambda: gdb.pi.read_word(counter) > 100000)
    assert "SIGINT" in gdb.interrupt()
    pc = gdb.evaluate_integer("$pc")
    gdb.run("stepi", "set var counter = 0", f"break *{pc} if counter > 500")
    assert "Breakpoint" in gdb.run("next")
    assert gdb.evaluate_integers("$pc", "counter") == (pc, 501)
    gdb.assert_sections_match("-r")


@pytest.mark.parametrize("helper", [False, True], ids=["stock", "helper"])
@pytest.mark.quick("pi1")
def test_next_steps_over_calls(stop_in, helper):
    gdb = stop_in("loop_with_calls", helper=helper)
    gdb.run("set var iterations = 40")
    count, output = count_round_trips(gdb, "next")
    assert "counter += 1000000" in output and gdb.evaluate_integer("counter") == 40
    # Stock GDB stops in each call, and runs to its return itself.
    assert count <= 12 + (0 if helper else 11 * 40)
    gdb.run("tbreak descend")
    assert "descend (depth=5)" in gdb.run_expecting_error("call recursion()")
    gdb.run("next")
    assert gdb.evaluate_integers("depth", "sum") == (5, 15)
