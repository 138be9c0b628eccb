"""Grades submissions: builds each, and runs its checks."""

import re
import tempfile
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from pistub.client import loader
from pistub.course.lab import Lab
from pistub.errors import UserError
from pistub.grading.build import COMMON_DIRECTORY, Builder
from pistub.grading.check_run import CheckRun
from pistub.grading.checks import Exercise
from pistub.grading.program import Program
from pistub.grading.results import (
    CheckResult,
    GradingFailure,
    SubmissionResult,
    Verdict,
)
from pistub.grading.target import BOARD_ERRORS, Target


@dataclass(frozen=True)
class Grader:
    """Grades submissions of one lab. Several threads may use it at once."""

    lab: Lab
    exercise: Exercise
    target: Target
    builder: Builder

    def grade_submission(
        self, name: str, cancelled: threading.Event
    ) -> SubmissionResult:
        """`name` is the submission's directory, as the user gave it."""
        try:
            with tempfile.TemporaryDirectory(prefix="pistub-grade-") as directory:
                program = self._build_program(Path(name), Path(directory).resolve())
                results = list(self._run_checks(program, cancelled))
        except GradingFailure as failure:
            results = [CheckResult("", failure.verdict, failure.detail)]
        except BOARD_ERRORS as error:
            results = [CheckResult("", Verdict.NOT_GRADED, _join_lines(error))]
        except Exception as error:  # a bug of ours must not lose the other results
            results = [
                CheckResult("", Verdict.NOT_GRADED, f"Internal error: {error!r}")
            ]
        check_count = len(self.exercise.checks)
        return SubmissionResult(name, self.lab.title, check_count, tuple(results))

    def _build_program(self, directory: Path, build_directory: Path) -> Program:
        path = self.builder.build_submission(directory, build_directory)
        program = Program(path, self.target.board)
        for check in self.exercise.checks:
            for symbol in check.list_symbols():
                if symbol not in program.symbols:
                    raise self._diagnose_missing_symbol(symbol)
        return program

    def _diagnose_missing_symbol(self, symbol: str) -> GradingFailure:
        """A name that occurs nowhere in the lab is a mistake in the check."""
        pattern = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(symbol.encode()))
        for path in [*self.lab.directory.rglob("*"), *COMMON_DIRECTORY.iterdir()]:
            if path.is_file() and path.suffix != ".toml":
                if pattern.search(path.read_bytes()):
                    detail = (
                        f"The program has no symbol `{symbol}`, which a check needs."
                    )
                    return GradingFailure(Verdict.BUILD_ERROR, detail)
        detail = f"A check needs the symbol `{symbol}`, which no file of the lab names."
        return GradingFailure(Verdict.NOT_GRADED, detail)

    def _run_checks(
        self, program: Program, cancelled: threading.Event
    ) -> Iterator[CheckResult]:
        """A timeout or a failure of the board ends the run, which bounds its time."""
        with self.target.open_session() as board:
            try:
                loader.validate_program(program.elf, board.session.info)
            except UserError as error:
                raise GradingFailure(Verdict.BUILD_ERROR, str(error)) from None
            has_ended = False
            for check in self.exercise.checks:
                if has_ended:
                    yield CheckResult(
                        check.name, Verdict.SKIPPED, "An earlier check ended the run."
                    )
                    continue
                run = CheckRun(board, program, check, cancelled.is_set)
                try:
                    run.run()
                    verdict, detail = Verdict.PASS, ""
                except GradingFailure as failure:
                    verdict = failure.verdict
                    detail = " ".join([failure.detail, *board.device_notices])
                except BOARD_ERRORS as error:
                    verdict, detail = Verdict.NOT_GRADED, _join_lines(error)
                has_ended = run.is_last_check or verdict is Verdict.NOT_GRADED
                yield CheckResult(check.name, verdict, detail)


def grade_all(
    graders: dict[str, Grader], job_count: int
) -> Generator[SubmissionResult, None, None]:
    """`graders` is by submission. Yields each result as soon as it is known."""
    cancelled = threading.Event()
    executor = ThreadPoolExecutor(job_count)
    try:
        futures = [
            executor.submit(grader.grade_submission, name, cancelled)
            for name, grader in graders.items()
        ]
        for future in as_completed(futures):
            yield future.result()
    finally:
        cancelled.set()
        executor.shutdown(cancel_futures=True)


def _join_lines(error: Exception) -> str:
    return " ".join(str(error).split())
