"""Chooses the lab, the checks and the board for each submission of `pistub grade`."""

import os
from contextlib import suppress
from pathlib import Path

from pistub.cli import images, options, packages
from pistub.cli import lab as lab_command
from pistub.course import lab as labs
from pistub.emulator.recent_qemu import find_qemu
from pistub.errors import UserError
from pistub.grading import reports, submission
from pistub.grading.build import Builder
from pistub.grading.checks import parse_exercise
from pistub.grading.grader import Grader
from pistub.grading.results import CheckResult, SubmissionResult, Verdict
from pistub.grading.target import EmulatedTarget, PortTarget, Target


def assign_graders(
    names: list[str], arguments: options.Arguments
) -> tuple[dict[str, Grader], dict[str, SubmissionResult]]:
    """Returns each submission's grader, and the results of those that have none."""
    given_lab = _find_given_lab(arguments)
    graders: dict[str, Grader] = {}
    results: dict[str, SubmissionResult] = {}
    by_lab: dict[Path, Grader] = {}
    targets: dict[str, Target] = {}
    if given_lab:
        by_lab[given_lab.directory] = _make_grader(given_lab, arguments, targets)
    for name in names:
        try:
            if not os.path.isdir(name):
                raise UserError("There is no directory of this name.")
            lab = given_lab or _identify_lab(Path(name))
            if lab.directory not in by_lab:
                by_lab[lab.directory] = _make_grader(lab, arguments, targets)
            graders[name] = by_lab[lab.directory]
        except UserError as error:
            if len(names) == 1:
                raise UserError(reports.escape_text(f"{name}: {error}")) from None
            result = CheckResult("", Verdict.NOT_GRADED, str(error))
            title = given_lab.title if given_lab else ""
            results[name] = SubmissionResult(name, title, 0, (result,))
    return graders, results


def _find_given_lab(arguments: options.Arguments) -> labs.Lab | None:
    """Returns the lab of --lab, or else the one that --checks is a copy for."""
    if arguments.lab:
        return labs.find_lab(arguments.lab)
    if not arguments.checks:
        return None
    title = labs.read_lab_file(arguments.checks).get("title")
    return _find_lab_by_title(title) if isinstance(title, str) else None


def _identify_lab(directory: Path) -> labs.Lab:
    try:
        title = submission.read_title(directory)
    except UserError as error:
        raise UserError(f"{str(error).rstrip('.')}. Name the lab with --lab.") from None
    if not (lab := _find_lab_by_title(title)):
        raise UserError(
            f'No installed lab has the title "{title[:80]}". Name the lab with --lab.'
            " In your own copy, `pistub grade --lab . .` uses its Makefile and checks."
        )
    return lab


def _find_lab_by_title(title: str) -> labs.Lab | None:
    for directory in labs.list_lab_directories().values():
        with suppress(UserError):
            if (lab := labs.read_lab(directory)).title == title:
                return lab
    return None


def _make_grader(
    lab: labs.Lab, arguments: options.Arguments, targets: dict[str, Target]
) -> Grader:
    """`targets` holds those of earlier calls by board name, since labs share them."""
    if not lab.board:
        raise UserError(f'The lab "{lab.title}" uses no board, and has no exercise.')
    path, settings = lab.directory / labs.LAB_FILE_NAME, lab.settings
    if arguments.checks:
        path, settings = arguments.checks, labs.read_lab_file(arguments.checks)
        settings.setdefault("exercise", lab.settings.get("exercise"))
    exercise = parse_exercise(settings, path, lab.board.bits)
    board = lab_command.choose_board(lab.board, arguments) or lab.board
    packages.ensure_installed(*packages.get_toolchain(board))
    if board.name not in targets and arguments.port:
        targets[board.name] = PortTarget(board, arguments.port)
    elif board.name not in targets:
        packages.ensure_installed(*packages.EMULATOR)
        find_qemu(board)  # any download comes before the threads
        image = images.ensure_built(board) / "kernel.img"
        targets[board.name] = EmulatedTarget(board, image)
    private_paths = [lab.directory, path, *map(Path, arguments.directories)]
    builder = Builder(lab, exercise.file_names, board, private_paths)
    return Grader(lab, exercise, targets[board.name], builder)
