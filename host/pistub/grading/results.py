"""The verdicts on checks and submissions."""

from dataclasses import dataclass
from enum import Enum


class Verdict(Enum):
    PASS = "pass"
    WRONG_RESULT = "wrong result"
    CONVENTION = "calling-convention violation"
    CRASH = "crash"
    HANG = "hang"
    BUILD_ERROR = "build error"
    NOT_GRADED = "not graded"  # no fault of the student's is known
    SKIPPED = "skipped"  # after an earlier check's hang, or the loss of the stub


class GradingFailure(Exception):
    """Ends a build or a check with a verdict other than PASS."""

    def __init__(self, verdict: Verdict, detail: str) -> None:
        super().__init__(detail)
        self.verdict, self.detail = verdict, detail


@dataclass(frozen=True)
class CheckResult:
    name: str  # empty if the submission failed before its first check
    verdict: Verdict
    detail: str = ""

    @property
    def description(self) -> str:
        return f"{self.name}: {self.detail}" if self.name else self.detail


@dataclass(frozen=True)
class SubmissionResult:
    name: str
    lab_title: str
    check_count: int
    results: tuple[CheckResult, ...]

    @property
    def passed_count(self) -> int:
        return sum(result.verdict is Verdict.PASS for result in self.results)

    @property
    def failures(self) -> list[CheckResult]:
        """In order, but with the student's failures before those of the grader."""
        ignored = (Verdict.PASS, Verdict.SKIPPED)
        failures = [each for each in self.results if each.verdict not in ignored]
        return sorted(failures, key=lambda each: each.verdict is Verdict.NOT_GRADED)

    @property
    def status(self) -> str:
        """Is "pass", "fail" or "not graded"."""
        verdict = self.failures[0].verdict if self.failures else Verdict.PASS
        is_failed = verdict not in (Verdict.PASS, Verdict.NOT_GRADED)
        return "fail" if is_failed else str(verdict.value)
