"""Validates the paths of --csv and --junit, before any submission is graded."""

import os
from collections.abc import Callable
from pathlib import Path

from pistub.errors import UserError
from pistub.grading import reports
from pistub.grading.results import SubmissionResult

Formatter = Callable[[list[SubmissionResult]], bytes]
SIGNATURE_SIZE = 30  # the first bytes of a report, which are the same in each


def prepare_files(csv: Path | None, junit: Path | None) -> list[tuple[Path, Formatter]]:
    """Returns each path that was given, with the function that formats its report."""
    if csv and junit and os.path.realpath(csv) == os.path.realpath(junit):
        raise UserError(f"--csv and --junit both name {csv}.")
    files: list[tuple[Path, Formatter]] = []
    for path, suffix, format_report in [
        (csv, ".csv", reports.format_csv),
        (junit, ".xml", reports.format_junit),
    ]:
        if path:
            _validate_path(path, suffix, format_report([])[:SIGNATURE_SIZE])
            files.append((path, format_report))
    return files


def _validate_path(path: Path, suffix: str, signature: bytes) -> None:
    """An existing file must have the suffix, be empty, or be an earlier report."""
    target = Path(os.path.realpath(path))
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a directory.")
    if not path.exists() and not target.parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no directory {target.parent}.")
    if not os.access(path if path.exists() else target.parent, os.W_OK):
        raise UserError(f"Cannot write {path}: permission denied.")
    if path.is_file() and target.suffix.lower() != suffix:
        with open(path, "rb") as file:
            start = file.read(2 * SIGNATURE_SIZE)
        if start and signature not in start:
            raise UserError(
                f"{path} exists, and is neither a report nor a {suffix} file, so it is"
                " not replaced."
            )
