"""Reads the stub's table of PC samples, and attributes them to functions."""

import functools
from collections import Counter
from typing import NamedTuple

import gdb

from pistub.views.gdb_api.style import apply_style, truncate_text
from pistub.views.gdb_api.symbols import find_symbol
from pistub.views.layout import LINE_WIDTH
from pistub.views.sampling.sampler import parse_fields, send_request

BAR_WIDTH = 20
UNNAMED_BLOCK_SIZE = 0x1000  # code without a symbol is grouped by page
IDLE_NAME = "(idle in WFI)"
# Every line ends in a count. The last one of a file's header may be incomplete.
FOLDED_STACKS_PATTERN = rb"(?:[^\s#].* \d+\n)+.*\Z"


class Entry(NamedTuple):
    """An entry of the table in stub/features/profile/profile.c."""

    pc: int
    sample_count: int
    core: int
    is_idle: int
    call_address: int
    call_target: int


class Function(NamedTuple):
    name: str
    address: int


class Profile:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.lost_count = 0
        index = None
        while index != 0:
            *rows, end = send_request(f"qpistub.profile:{index or 0:x}").split(";")
            self.entries += [Entry(*parse_fields(row)) for row in rows]
            index, self.lost_count = parse_fields(end)
        self._cores = sorted({entry.core for entry in self.entries})
        self._find_function = functools.cache(_find_function)

    def render_table(self, seconds: float, rate: int) -> list[str]:
        """Lists every function that has a sample, hottest first."""
        counts: Counter[tuple[Function, int]] = Counter()
        for entry in self.entries:
            counts[self._find_function(entry.pc), entry.is_idle] += entry.sample_count
        total = sum(counts.values()) + self.lost_count
        if not total:
            return [
                f"No samples in {seconds:.3f} s. Only code that runs at full speed is",
                "sampled, which a watchpoint, a trace, the recorder or the checker can",
                "prevent.",
            ]
        cores = f" on {len(self._cores)} cores" * (len(self._cores) > 1)
        lines = [
            f"{total:,} sample{'s' * (total > 1)} in {seconds:.3f} s{cores}.",
            f" Share   Samples  {'':{BAR_WIDTH}}  Function",
        ]
        for key, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            function, is_idle = key
            name = apply_style("function", function.name)
            lines.append(_render_row(count, total, f"{IDLE_NAME} " * is_idle + name))
        if self.lost_count:
            lines += [
                _render_row(self.lost_count, total, "(not recorded)"),
                f"The board's table was full at {len(self.entries):,} addresses. Any",
                "function may own a part of the last row. Profile a shorter run.",
            ]
        if total < (due_count := int(seconds * rate)) // 2:
            lines += [
                f"Most of the {due_count:,} samples that were due were dropped.",
                "Code that the stub traps or steps may have a higher share than shown.",
            ]
        return lines

    def format_folded_stacks(self) -> str:
        """Returns a flame graph's input: lines of `caller;callee COUNT`."""
        counts: Counter[str] = Counter()
        for entry in self.entries:
            counts[";".join(self._get_stack(entry))] += entry.sample_count
        if self.lost_count:
            counts["(not recorded)"] = self.lost_count
        return "".join(f"{stack} {count}\n" for stack, count in sorted(counts.items()))

    def _get_stack(self, entry: Entry) -> list[str]:
        stack = [f"core {entry.core}"] * (len(self._cores) > 1)
        function = self._find_function(entry.pc)
        caller = self._find_function(entry.call_address)
        # After a call has returned, LR follows a call that is inside this function.
        if entry.call_address and entry.call_target == function.address != caller[1]:
            stack += [caller.name, *_get_inlined_names(entry.call_address)]
        stack += [function.name, *_get_inlined_names(entry.pc)]
        return stack + [IDLE_NAME] * entry.is_idle


def _find_function(pc: int) -> Function:
    if symbol := find_symbol(pc):
        return Function(symbol.name, pc - symbol.offset)
    start = pc - pc % UNNAMED_BLOCK_SIZE
    return Function(f"{start:#x}-{start + UNNAMED_BLOCK_SIZE - 1:#x}", start)


def _get_inlined_names(pc: int) -> list[str]:
    """Returns the functions that are inlined at pc, outermost first."""
    names = []
    block = gdb.selected_inferior().progspace.block_for_pc(pc)
    while block:
        if block.function:
            names.append(block.function.print_name)
        block = block.superblock
    return names[-2::-1]


def _render_row(count: int, total: int, name: str) -> str:
    bar = "#" * round(BAR_WIDTH * count / total)
    row = f"{count / total:6.1%} {count:9,}  {bar:{BAR_WIDTH}}  {name}"
    return truncate_text(row, LINE_WIDTH)
