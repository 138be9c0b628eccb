"""`pistub grade`: the check format, bad submissions, and the reports."""

import csv
import io
import os
import re
import subprocess
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pistub import ROOT
from pistub.boards import DEFAULT_BOARD
from pistub.course.lab import copy_lab, read_lab
from pistub.errors import UserError
from pistub.grading import build, report_files, reports, sandbox
from pistub.grading.checks import parse_exercise
from pistub.grading.results import (
    CheckResult,
    GradingFailure,
    SubmissionResult,
    Verdict,
)

LAB = ROOT / "labs" / "2-flags"
ANSWER_PATH = LAB / "answers" / "exercise.S"
HEADER = '[exercise]\nfiles = ["exercise.S"]\n'
ONE_CHECK = '[[check]]\ncall = "clamp"\narguments = [12, 1, 9]\nreturns = 9\n'
UART_DATA = "PERIPHERALS + 0x201000"


def write_submission(directory, code, file_name="exercise.S"):
    """`code` is the body of clamp from line 3, with semicolons between lines."""
    directory.mkdir()
    lines = [".global clamp", "clamp:", *code.split("; ")]
    (directory / file_name).write_text("\n".join(lines) + "\n")


def run_grade(directory, *arguments, status=1):
    command = [ROOT / "pistub", "grade", *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    print(result.stdout, result.stderr)
    assert result.returncode == status and "Traceback" not in result.stderr
    assert all(len(line) <= 80 for line in result.stdout.splitlines())
    return result


def grade_all(directory, checks, *options, lab="2", status=1):
    """Grades each subdirectory. Returns "REASON: DETAIL", or "pass", by name."""
    names = sorted(path.name for path in directory.iterdir() if path.is_dir())
    (directory / "checks.toml").write_text("\ufeff" + checks)
    options += (f"--lab={lab}", "--checks=checks.toml", "--csv=grades.csv")
    run_grade(directory, *options, *names, status=status)
    with open(directory / "grades.csv", newline="", encoding="utf-8-sig") as file:
        return {
            row["submission"]: f"{row['reason']}: {row['detail']}"
            if row["reason"]
            else "pass"
            for row in csv.DictReader(file)
        }


def assert_matches(results, patterns):
    assert results.keys() == patterns.keys()
    for name, pattern in patterns.items():
        assert re.match(pattern, results[name]), name


def grade_cases(directory, cases, checks, *options, **keywords):
    """`cases` has (code, pattern of the result) by name."""
    for name, (code, _) in cases.items():
        write_submission(directory / name, code)
    results = grade_all(directory, checks, *options, **keywords)
    assert_matches(results, {name: pattern for name, (_, pattern) in cases.items()})


# ---- The format ----


@pytest.mark.parametrize(
    "text, message",
    [
        (HEADER, r" needs an \[exercise\] table and a \[\[check\]\]"),
        (HEADER + '[check]\ncall = "f"', ": write each check as"),
        ("[exercise]\nfile = []\n" + ONE_CHECK, ".*unknown key `file`"),
        ('[exercise]\nfiles = ["../a.S"]\n' + ONE_CHECK, ".*not a file in the lab"),
        ('[exercise]\nfiles = ["Makefile"]\n' + ONE_CHECK, ".*is a makefile"),
        (HEADER + ONE_CHECK * 2 + "retruns = 1", ": check 2: unknown key `retruns`"),
        (HEADER + ONE_CHECK + 'name = "x"\ntimeout = 0', r": check 1 \(x\): `timeout`"),
        (HEADER + ONE_CHECK + 'until = "f"', ".*exactly one of `call` and `until`"),
        (HEADER + ONE_CHECK + "after = { a = 1.5 }", ".*`after`: expected an integer"),
        (HEADER + ONE_CHECK + 'before = { "a*2" = 1 }', ".*'a.2' is not an address"),
        (HEADER + '[[check]]\ncall = "f"\nreturns = true', ".*`returns`: expected"),
        (HEADER + '[[check]]\ncall = "f"\nreturns = 0x100000000', ".*fit in 32 bits"),
    ],
)
def test_invalid_check_is_named(text, message):
    with pytest.raises(UserError, match="^my.toml" + message):
        parse_exercise(tomllib.loads(text), Path("my.toml"), 32)


# ---- Builds ----


def test_bad_files_fail_alone_and_reveal_nothing(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("confidential\n")
    cases = {
        "include": (
            f'#include "{ANSWER_PATH}"',
            "build error: exercise.S:3: .*outside",
        ),
        "checks": ('.include "lab.toml"', "build error: .*can't open lab.toml"),
        "undefined": ("bl other", "build error: exercise.S:3: undefined reference"),
        "huge": (".space 100000000", "build error: .*limit of 4 MiB"),
    }
    if sandbox.is_landlock_available():
        macro = f'.irp x, incl; .\\x\\()ude "{secret}"; .endr'
        cases["macro"] = macro, "build error: .*Permission denied"
    for name, (code, _) in cases.items():
        write_submission(tmp_path / name, code)
    write_submission(tmp_path / "case", "mvo r0, #9", "Exercise.s")
    for name in ("empty", "fifo", "link", "large", "nested", "renamed", "windows"):
        (tmp_path / name).mkdir()
    write_submission(tmp_path / "nested" / "calls", "bx lr")
    write_submission(tmp_path / "empty" / "answers", "bx lr")
    os.mkfifo(tmp_path / "fifo" / "exercise.S")
    (tmp_path / "link" / "exercise.S").symlink_to(ANSWER_PATH)
    (tmp_path / "large" / "exercise.S").write_text("\n" * (2 << 20))
    (tmp_path / "renamed" / "exercise.S").write_text("klamp: bx lr")
    (tmp_path / "windows" / "Makefile").write_text(f"$(shell touch '{tmp_path}/ran')")
    (tmp_path / "windows" / "EXERCISE.S").write_text(
        ANSWER_PATH.read_text(), encoding="utf-8-sig", newline="\r\n"
    )
    files_before = set(tmp_path.rglob("*"))

    results = grade_all(tmp_path, ONE_CHECK, "--junit=grades.xml")

    assert_matches(
        results,
        {name: pattern for name, (_, pattern) in cases.items()}
        | {
            "case": "build error: Exercise.s:3: Error: bad instruction",
            "empty": "build error: exercise.S is missing.$",
            "nested": "build error: exercise.S is missing. The subdirectory calls has",
            "fifo": "build error: exercise.S is not a regular file",
            "link": "build error: exercise.S is a symbolic link out of",
            "large": "build error: exercise.S has 2097152 bytes",
            "renamed": "build error: The program has no symbol `clamp`",
            "windows": "pass",
        },
    )
    assert "confidential" not in (tmp_path / "grades.xml").read_text()
    new_names = {path.name for path in set(tmp_path.rglob("*")) - files_before}
    assert new_names == {"checks.toml", "grades.csv", "grades.xml"}


def test_private_path_among_the_system_files_is_unreadable(tmp_path, monkeypatch):
    for name in ("bin", "share/doc", "share/course/answers"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setattr(build, "SYSTEM_PATHS", [tmp_path])
    paths = build._list_readable_paths(DEFAULT_BOARD, [tmp_path / "share" / "course"])
    assert {path for path in paths if path.is_relative_to(tmp_path)} == {
        tmp_path / "bin",
        tmp_path / "share" / "doc",
    }


def test_lab_directory_reveals_no_checks_or_submissions(tmp_path):
    lab = copy_lab(read_lab(LAB), tmp_path / "lab")
    (checks := lab.directory / "hidden.toml").write_text(ONE_CHECK)
    write_submission(tmp_path / "a", '.incbin "hidden.toml"')
    builder = build.Builder(lab, ("exercise.S",), DEFAULT_BOARD, [checks])
    with pytest.raises(GradingFailure, match="file not found: hidden.toml"):
        builder.build_submission(tmp_path / "a", tmp_path / "build")
    inner_submission = (tmp_path / "a").rename(lab.directory / "a")
    with pytest.raises(UserError, match="is inside the lab"):
        build.Builder(lab, ("exercise.S",), DEFAULT_BOARD, [inner_submission])


@pytest.mark.extended
def test_endless_build_is_stopped(tmp_path):
    macros = ".macro m n; .if \\n; m (\\n-1); m (\\n-1); .endif; .endm; m 60"
    grade_cases(tmp_path, {"a": (macros, "build error: .*its limit")}, ONE_CHECK)


@pytest.mark.extended
def test_mistakes_in_the_lab_are_not_the_students(tmp_path):
    lab, submissions = tmp_path / "my lab", tmp_path / "submissions"
    subprocess.run([ROOT / "pistub", "lab", "2", "--copy", lab], check=True)
    submissions.mkdir()
    cases = {"a": ("bx lr", "not graded: .*`clmap`, which no file of the lab names")}
    grade_cases(submissions, cases, ONE_CHECK.replace("clamp", "clmap"), lab=lab)
    (lab / "main.S").write_text("nonsense\n")
    result = grade_all(submissions, ONE_CHECK, lab=lab)["a"]
    assert result.startswith("not graded: The lab itself does not build: main.S:1:")


# ---- Runs ----


def test_failures_name_their_location(tmp_path):
    helper = (
        "push {r4, lr}; bl helper; mov r0, #9; pop {r4, pc}; helper: mov r4, #1; bx lr"
    )
    cases = {
        "fault": ("ldr r0, [r4]", "crash: .*At exercise.S:3: Data abort"),
        "hang": ("nop; 1: b 1b", r"hang: .*Did not return .* at exercise.S:4\."),
        "nested": (helper, "calling-convention .*helper did not restore r4"),
    }
    grade_cases(tmp_path, cases, ONE_CHECK + "timeout = 0.2")


@pytest.mark.extended
@pytest.mark.boards("pi1", "pi2", "pi4-32")
def test_unusual_programs_get_the_right_verdict(board, tmp_path):
    many_calls = "push {r4, lr}; mov r4, #0x100000; 1: bl 2f; subs r4, #1; bne 1b"
    many_calls += "; mov r0, #9; pop {r4, lr}; 2: bx lr"
    thumb = ".global clamp; .thumb; .thumb_func; clamp: mov r0, #9; bx lr"
    open_file = "adr r1, 1f; mov r0, #1; svc 0x123456; bx lr"
    open_file += '; 1: .word 2f, 4, 3; 2: .asciz "new"'
    cases = {
        "many calls": (many_calls, "pass"),
        "no return": ("mov r0, #9", "crash: .*Is a return missing"),
        "null": ("mov r1, #0; blx r1", "crash: "),
        "restart": ("b _start", "crash: .*Reached the entry point"),
        "exit": ("mov r0, #0x18; ldr r1, =0x20026; svc 0x123456", "crash: .*Exited"),
        "file": (open_file, "wrong result: .*expected 9, got -1"),
        "flood": (f"ldr r1, ={UART_DATA}; 1: str r0, [r1]; b 1b", "hang"),
        "sleep": ("cpsid if; 1: wfi; b 1b", "hang"),
        "thumb": ("", "pass"),
    }
    for name, (code, _) in cases.items():
        write_submission(tmp_path / name, code)
    (tmp_path / "thumb" / "exercise.S").write_text(thumb)
    results = grade_all(tmp_path, ONE_CHECK, f"--board={board.name}")
    assert_matches(results, {name: pattern for name, (_, pattern) in cases.items()})


@pytest.mark.extended
def test_whole_program_check_compares_output_and_memory(tmp_path):
    lab, submissions = tmp_path / "my lab", tmp_path / "submissions"
    lab.mkdir()
    submissions.mkdir()
    (lab / "lab.toml").write_text(f'title = "Mine"\nboard = "pi1"\n{HEADER}')
    makefile = "SOURCES := ../common/start.S exercise.S\ninclude ../common/lab.mk\n"
    (lab / "Makefile").write_text(makefile)
    code = f".global main; main: ldr r1, ={UART_DATA}; mov r0, #%d; str r0, [r1]"
    code += "; adr r1, value; str r0, [r1, #4]; bx lr; value: .word 0, 0"
    cases = {
        "a": (code % ord("a"), "pass"),
        "b": (code % 0x1B, r'wrong result: until halt: .* output "a", got "\\x1b"'),
    }
    checks = '[[check]]\nuntil = "halt"\noutput = "a"\nbefore = { value = 5 }\n'
    grade_cases(submissions, cases, checks + "after = { value = 5 }", lab=lab)


@pytest.mark.extended
@pytest.mark.boards("pi3", "pi4")
def test_aarch64_arguments_continue_on_the_stack(board, tmp_path):
    checks = '[[check]]\ncall = "clamp"\nreturns = [-10, 0x100000000]\n'
    checks += "arguments = [1, 2, 3, 4, 5, 6, 7, 8, 0x100000000, -10]"
    cases = {
        "a": ("ldp x1, x0, [sp]; ret", "pass"),
        "b": ("ldp x1, x0, [sp]; mov w1, w1; ret", "wrong result: .*In x1"),
    }
    for name, (code, _) in cases.items():
        write_submission(tmp_path / name, f".global combine; combine: {code}")
    results = grade_all(tmp_path, checks, f"--board={board.name}", lab="8")
    assert_matches(results, {name: pattern for name, (_, pattern) in cases.items()})


@pytest.mark.boards("pi1")
def test_board_on_a_port_keeps_no_earlier_answer(pi, tmp_path):
    checks = (
        '[[check]]\ncall = "clamp"\narguments = [0x4000]\nafter = { 0x4000 = 0x4000 }'
    )
    cases = {
        "a": ("nop; str r0, [r0]; bx lr", "pass"),
        "b": ("nop", "crash: .*Is a return missing"),
        "c": ("bx lr", "wrong result: .*expected 16384, got 0"),
    }
    grade_cases(tmp_path, cases, checks, f"--port={pi.port}", "--jobs=1")


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_damaged_stub_is_a_crash_only_on_the_graders_emulator(pi, tmp_path):
    erase = "ldr r1, =0x1ffffffc; mov r0, #0; 1: str r0, [r1], #-4; b 1b"
    reboot = "ldr r1, =PERIPHERALS + 0x100000; ldr r0, =0x5a000020"
    reboot += "; str r0, [r1, #0x24]; str r0, [r1, #0x1c]; b ."
    cases = {
        "a": (erase, "crash: .*overwritten the stub's memory"),
        "b": ("mov r0, #9; bx lr", "pass"),
        "c": (reboot, "crash: .*rebooted the board"),
    }
    grade_cases(tmp_path, cases, ONE_CHECK, "--jobs=1")
    results = grade_all(tmp_path, ONE_CHECK, f"--port={pi.port}", "--jobs=1")
    assert re.match("not graded: .*power cycle", results["a"])
    assert re.match("not graded: .*Power-cycle the board", results["b"])


@pytest.mark.extended
def test_missing_device_is_part_of_the_reason(tmp_path):
    poll = "ldr r1, =PERIPHERALS + 0xb420; 1: ldr r0, [r1]; cmp r0, #0; beq 1b"
    write_submission(tmp_path / "a", poll)
    result = run_grade(tmp_path, "--lab=2", "a")
    assert re.search("hang: .* accessed the ARM timer", " ".join(result.stdout.split()))
    assert "ARM timer" not in result.stderr


def test_student_grades_a_copy(tmp_path):
    assert "Name the lab with --lab" in run_grade(tmp_path, ".").stderr
    # Its own checks, which would fail, are ignored.
    (tmp_path / "lab.toml").write_text((LAB / "lab.toml").read_text() + "output = 'x'")
    (tmp_path / "exercise.S").write_text(ANSWER_PATH.read_text(), encoding="utf-16")
    assert "1 passed, 0 failed" in run_grade(tmp_path, ".", status=0).stdout


@pytest.mark.extended
def test_student_grades_a_copy_of_an_instructors_lab(tmp_path):
    copy_lab(read_lab(LAB), tmp_path)
    (tmp_path / "lab.toml").write_text(
        f'title = "Mine"\nboard = "pi1"\n{HEADER}{ONE_CHECK}'
    )
    (tmp_path / "exercise.S").write_text(ANSWER_PATH.read_text())
    assert "`pistub grade --lab . .`" in run_grade(tmp_path, ".").stderr
    assert "1 passed" in run_grade(tmp_path, "--lab", ".", ".", status=0).stdout


# ---- Reports ----

NAMES = [
    "=1+1",
    " @x",
    'a,"b"\r\n<c>&',
    "\x1b[2J\x00\ufffe\u202e",
    "caf\udce9",
    "山" * 60,
]
ESCAPED_NAMES = [
    *NAMES[:2],
    r'a,"b"\r\n<c>&',
    r"\x1b[2J\x00\ufffe\u202e",
    r"caf\xe9",
    NAMES[-1],
]
SUBMISSIONS = [
    SubmissionResult(name, "Lab", 1, (CheckResult("", Verdict.BUILD_ERROR, name),))
    for name in NAMES
]


def test_students_text_stays_text_in_csv():
    rows = list(
        csv.DictReader(io.StringIO(reports.format_csv(SUBMISSIONS).decode("utf-8-sig")))
    )
    expected = ["'=1+1", "' @x", *ESCAPED_NAMES[2:]]
    assert [row["submission"] for row in rows] == expected
    assert [row["detail"] for row in rows] == expected


def test_students_text_stays_text_in_junit():
    root = ElementTree.fromstring(reports.format_junit(SUBMISSIONS))
    assert [suite.get("name") for suite in root] == ESCAPED_NAMES
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == (
        "6",
        "6",
        "0",
    )


def test_students_text_stays_text_in_the_table():
    lines = reports.format_table(SUBMISSIONS).split("\n")
    assert all(line.isprintable() for line in lines)
    assert max(len(line) + line.count("山") for line in lines) <= 80


def test_report_replaces_only_a_report(tmp_path):
    source, report, link = (tmp_path / name for name in ("a.S", "report", "a.csv"))
    source.write_text("nop")
    report.write_bytes(reports.format_csv(SUBMISSIONS))
    link.symlink_to(source)
    assert report_files.prepare_files(report, None) == [(report, reports.format_csv)]
    for paths, message in [
        ((source, None), "not replaced"),
        ((link, None), "not replaced"),
        ((None, tmp_path), "is a directory"),
        ((tmp_path / "none" / "a.csv", None), "no directory"),
        ((report, report), "both name"),
    ]:
        with pytest.raises(UserError, match=message):
            report_files.prepare_files(*paths)
