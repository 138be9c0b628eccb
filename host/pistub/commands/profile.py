"""`rpi profile`: each function's share of the program's time."""

from collections import Counter
from pathlib import Path

import gdb

from pistub.commands.options import (
    OptionParser,
    make_number_parser,
    parse_output_path,
    report_write_errors,
    validate_output_file,
)
from pistub.commands.registry import command
from pistub.errors import UserError
from pistub.views.gdb_api.style import print_lines
from pistub.views.sampling import gmon, sampler
from pistub.views.sampling.ctrl_c import continue_program, defer_ctrl_c
from pistub.views.sampling.profile import FOLDED_STACKS_PATTERN, Profile
from pistub.views.stub_requests import require_feature

USAGE = "rpi profile [SECONDS] [--rate HZ] [--gmon FILE] [--folded FILE]"
DEFAULT_SECONDS = 5.0
DEFAULT_RATE, MAX_RATE = 1000, 10_000
PI1_DEFAULT_RATE = 100  # each sample empties its data cache


def _make_parser() -> OptionParser:
    parser = OptionParser(USAGE)
    parser.add_argument(
        "seconds",
        metavar="SECONDS",
        nargs="?",
        type=make_number_parser(sampler.MIN_SECONDS, sampler.MAX_SECONDS),
        default=DEFAULT_SECONDS,
    )
    parser.add_argument("--rate", type=make_number_parser(1, MAX_RATE))
    for option in ("--gmon", "--folded"):
        parser.add_argument(option, type=parse_output_path)
    return parser


def _validate_paths(gmon_path: Path | None, folded_path: Path | None) -> None:
    if gmon_path:
        validate_output_file(gmon_path, "gmon", gmon.MAGIC)
    if folded_path:
        validate_output_file(folded_path, "folded stacks", FOLDED_STACKS_PATTERN)
    if gmon_path and folded_path and gmon_path.resolve() == folded_path.resolve():
        raise UserError("--gmon and --folded name the same file.")


def _write_file(path: Path, data: bytes) -> None:
    with report_write_errors(path):
        path.write_bytes(data)


@command("rpi profile", gdb.COMPLETE_FILENAME)
def profile_program(argument: str) -> None:
    """Continue the program, and show each function's share of the time.
    Usage: rpi profile [SECONDS] [--rate HZ] [--gmon FILE] [--folded FILE]

    The board samples PC on every core, even with interrupts masked, for SECONDS
    (5 by default) or until Ctrl-C, a breakpoint or a fault.

    --rate HZ      samples a second: 1000 by default, and 100 on a Pi 1 or Zero
    --gmon FILE    also writes gprof's input
    --folded FILE  also writes a flame graph's input"""
    options = _make_parser().parse_args(gdb.string_to_argv(argument))
    board = require_feature("profile", "rpi profile").board
    default_rate = PI1_DEFAULT_RATE if board.name == "pi1" else DEFAULT_RATE
    rate = round(options.rate or default_rate)
    _validate_paths(options.gmon, options.folded)

    timing = sampler.format_timing(rate, options.seconds)
    with defer_ctrl_c():
        sampler.send_request(f"Qpistub.profile:{timing},{bool(options.folded):x}")
        try:
            print_lines([f"Profiling for {options.seconds:g} s.  Ctrl-C ends it."])
            continue_program()
        finally:
            seconds, notes = sampler.end_sampling()
        profile = Profile()

    try:  # the files come first, since the user may quit the pager
        if options.gmon:
            counts: Counter[int] = Counter()
            for entry in profile.entries:
                counts[entry.pc] += entry.sample_count
            _write_file(options.gmon, gmon.encode_gmon(counts, rate, board.bits))
        if options.folded:
            _write_file(options.folded, profile.format_folded_stacks().encode())
    finally:
        print_lines(["", *profile.render_table(seconds, rate), *notes])
