"""The calling-convention checker in kernels that switch tasks."""

import pytest
from test_checker import run_to_violations

from harness.boards import HYPERVISOR_BOARDS


def run_rounds(gdb, count):
    gdb.run("tbreak end_round", f"ignore $bpnum {count}")
    output = gdb.run("continue")
    assert "end_round (" in output and "Calling convention" not in output


@pytest.mark.parametrize("kernel", ["cooperative", "preemptive"])
@pytest.mark.parametrize(
    "starts_late", [False, pytest.param(True, marks=pytest.mark.extended)]
)
def test_task_switch_is_not_a_violation(board, debug, program, kernel, starts_late):
    gdb = debug(program(f"tasks/{kernel}.c", flags=["-O0"]))
    if starts_late:
        run_rounds(gdb, 2)
    gdb.run("monitor check on")
    for _ in range(2):
        run_rounds(gdb, 4)

    gdb.run("set var violation = &clobber_register")
    [(function, register, entry, now)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&clobber_register")
    assert (register, now - entry) == ("r10" if board.bits == 32 else "x28", 1)

    gdb.run("set var violation = &leak_stack")
    [(function, register, entry, now)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&leak_stack")
    assert (register, now - entry) == ("sp", -16)


@pytest.mark.parametrize(
    "kernel", ["preemptive", pytest.param("cooperative", marks=pytest.mark.extended)]
)
def test_large_stack_error_is_found_after_task_switches(debug, program, kernel):
    gdb = debug(program(f"tasks/{kernel}.c", flags=["-O0"]))
    gdb.run("monitor check on")
    run_rounds(gdb, 1)

    gdb.run("set var violation = &leak_large_frame")
    [_, (function, register, entry, now)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&leak_large_frame")
    assert (register, now - entry) == ("sp", -256)


def test_large_stack_error_is_found_with_irqs_enabled(debug, program):
    gdb = debug(program("tasks/single_task.c", flags=["-O0"]))
    gdb.run("monitor check on", "break finish")

    [(function, register, entry, now)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&leak_stack")
    assert (register, now - entry) == ("sp", -512)

    [_, (function, register, entry, now)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&leak_large_frame")
    assert (register, now - entry) == ("sp", -4096)

    [(function, register, _, _)] = run_to_violations(gdb)
    assert function == gdb.evaluate_integer("&load_wrong_return_address")
    assert register == "pc"


@pytest.mark.boards(*HYPERVISOR_BOARDS)
def test_parked_core_does_not_force_stepping(debug, program):
    gdb = debug(program("hyp/parked_core.c"))
    gdb.run("monitor check on")
    [(function, _, entry, now)] = run_to_violations(gdb)
    assert (function, now - entry) == (gdb.evaluate_integer("&clobber_register"), 1)


@pytest.mark.boards(*HYPERVISOR_BOARDS)
def test_checked_handler_does_not_outlast_its_period(debug, program):
    gdb = debug(program("hyp/tick_with_calls.c", "hyp/vectors.S"), icount=True)
    gdb.run("monitor check on", "break done")
    assert "done (" in gdb.run("continue")
    assert gdb.evaluate_integer("overrun_count") == 0
    assert gdb.evaluate_integer("backward_count") == 0
