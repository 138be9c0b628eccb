"""Each model answer passes. Each untouched lab and each wrong answer fails."""

import csv
import shutil
import subprocess

import pytest

from harness.boards import AARCH32_BOARDS, AARCH64_BOARDS
from pistub import ROOT
from pistub.course.lab import list_lab_directories, read_lab

LABS = [lab for lab in map(read_lab, list_lab_directories().values()) if lab.board]
WRONG_ANSWERS = ROOT / "tests" / "labs" / "wrong_answers"
# A wrong answer's directory name starts with one of these keys.
REASONS = {
    "result": "wrong result",
    "convention": "calling-convention violation",
    "crash": "crash",
    "hang": "hang",
    "build": "build error",
}


def assert_verdicts(labs, directory, *options):
    """Grades all in one command, which finds each lab by the title in lab.toml."""
    expected = {}
    for lab in labs:
        cases = {
            lab.directory / "answers": ("pass", ""),
            lab.directory: ("fail", REASONS["result"]),
        }
        wrong_answers = sorted((WRONG_ANSWERS / lab.directory.name).iterdir())
        assert wrong_answers
        for path in wrong_answers:
            cases[path] = "fail", REASONS[path.name.partition("-")[0]]
        for source, verdict in cases.items():
            name = f"{lab.directory.name} {source.name}"
            (directory / name).mkdir()
            shutil.copyfile(lab.directory / "lab.toml", directory / name / "lab.toml")
            for file_name in lab.settings["exercise"]["files"]:
                shutil.copyfile(source / file_name, directory / name / file_name)
            expected[name] = verdict
    command = [ROOT / "pistub", "grade", "--csv=grades.csv", *options, *expected]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    print(result.stdout, result.stderr)
    assert result.returncode == 1
    with open(directory / "grades.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {
        row["submission"]: (row["result"], row["reason"]) for row in rows
    } == expected


def test_each_lab_is_graded_on_its_own_board(tmp_path):
    assert_verdicts(LABS, tmp_path)


@pytest.mark.extended
@pytest.mark.boards(*AARCH32_BOARDS[1:], *AARCH64_BOARDS[1:])
def test_each_lab_is_graded_alike_on_the_other_boards(board, tmp_path):
    labs = [lab for lab in LABS if lab.board.bits == board.bits]
    assert_verdicts(labs, tmp_path, f"--board={board.name}")
