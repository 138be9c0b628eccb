"""`pistub grade`: builds submissions, runs their lab's checks, and reports."""

import argparse
import io
import os
import sys
from contextlib import closing

from pistub.cli import options, packages


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "grade", run_grade)
    parser.add_argument(
        "directories", metavar="DIR", nargs="+", help="a student's copy of a lab"
    )
    parser.add_argument(
        "--lab",
        metavar="N|DIR",
        help="the lab to grade against (default: the one with the submission's title)",
    )
    for name, text in [
        ("--checks", "take the checks from this copy of lab.toml"),
        ("--csv", "write a row for each submission"),
        ("--junit", "write JUnit XML, with a test case for each check"),
    ]:
        parser.add_argument(name, metavar="FILE", type=options.parse_path, help=text)
    options.add_port(parser)
    options.add_board(parser, "the lab's own")
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=_parse_job_count,
        help="submissions to grade at once (default: the number of cores)",
    )


def run_grade(arguments: options.Arguments) -> None:
    """Build students' exercises, and run the lab's checks on them."""
    packages.ensure_installed(*packages.ELF_READER, *packages.SERIAL_PORT)
    from pistub.cli.graders import assign_graders  # those may be newly installed
    from pistub.grading import report_files, reports, sandbox
    from pistub.grading.grader import grade_all

    names = list(dict.fromkeys(arguments.directories))
    output_files = report_files.prepare_files(arguments.csv, arguments.junit)
    graders, results = assign_graders(names, arguments)
    if graders and not sandbox.is_landlock_available():
        print(
            "pistub: warning: this kernel has no Landlock, so a submission that hides"
            " an include in a macro can read any of your files.",
            file=sys.stderr,
        )
    job_count = arguments.jobs or os.cpu_count() or 1
    with closing(grade_all(graders, job_count)) as finished:
        for count, result in enumerate(finished, start=1):
            results[result.name] = result
            if len(graders) > 1:
                name = reports.escape_text(result.name)
                print(
                    f"[{count}/{len(graders)}] {name}: {result.status}", file=sys.stderr
                )
    submissions = [results[name] for name in names]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(reports.format_table(submissions), flush=True)
    finally:  # even if the table's reader has closed the pipe
        for path, format_report in output_files:
            path.write_bytes(format_report(submissions))
    if any(each.status != "pass" for each in submissions):
        sys.exit(1)


def _parse_job_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1, not {text!r}")
    return int(text)
