"""The notice that a watchpoint, the recorder or the checker slows the program."""

import re

import pytest

from harness.boards import HYP_MODE_BOARDS

NOTICE = re.compile(r"Slowed by (.*):\nthe program runs about (\d+) times slower")
DMA_ENABLE = 0x7FF0
FREE_ITERATION_COUNT = 100_000
# For each cause: the commands that enable it, and enough iterations for a notice.
CAUSES = {
    "a watchpoint": (["watch -location *$dma_enable"], 7000),
    "the recorder": (["monitor record on"], 2000),
    "the checker": (["monitor check on"], 18000),
}


def time_iteration(gdb, iteration_count):
    """Returns GDB's output, and the microseconds of one iteration."""
    output = gdb.run(f"set var iteration_count = {iteration_count}", "continue")
    return output, gdb.evaluate_integer("microseconds") / iteration_count


def test_each_factor_is_printed_once_and_matches_the_timer(board, debug, program):
    helper = board.name in HYP_MODE_BOARDS
    gdb = debug(program("timed_calls.c", flags=["-O0"]), helper=helper, icount=True)
    # A device register gets no comparator.
    gdb.run(f"set $dma_enable = (unsigned *){board.peripherals + DMA_ENABLE}")
    gdb.run("break done", "continue")
    output, free_time = time_iteration(gdb, FREE_ITERATION_COUNT)
    assert "Slowed" not in output

    for cause, (commands, iteration_count) in CAUSES.items():
        gdb.run(*commands)
        output, slowed_time = time_iteration(gdb, iteration_count)
        [(name, factor)] = NOTICE.findall(output)
        assert name == cause
        assert int(factor) == pytest.approx(slowed_time / free_time, rel=0.25)
        if cause == "the recorder":
            assert "Slowed" not in time_iteration(gdb, iteration_count)[0]
        gdb.run("delete", "break done", "monitor record off", "monitor check off")
