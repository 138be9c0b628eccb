"""Builds a submission's exercise files in a copy of the lab, with the lab's recipe."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pistub import ROOT
from pistub.boards import Board
from pistub.course.lab import LAB_FILE_NAME, LABS_DIRECTORY, Lab, copy_lab
from pistub.course.student_copy import ANSWER_KEY_NAME
from pistub.errors import UserError
from pistub.grading import sandbox
from pistub.grading.results import GradingFailure, Verdict
from pistub.grading.submission import find_file, read_source

OUTPUT_NAME, ELF_NAME = "out", "lab.elf"
BUILD_TIMEOUT_SECONDS = 300  # elapsed, so it is no verdict on the student
SYSTEM_PATHS = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/nix/store")
COMMON_DIRECTORY = LABS_DIRECTORY / "common"

INCLUDED_PATH = re.compile(
    rb"(?im)^[ \t]*(?:\w+:[ \t]*)?(?:#[ \t]*include|\.include|\.incbin)"
    rb'[ \t]*["<]([^">\n\0]*)'
)
UNDEFINED_REFERENCE = "undefined reference"
# The first of these that matches a line of the log chooses that line as the error.
ERROR_PATTERNS = (
    re.compile(r"(?i)^(?!collect2).*\berror: "),
    re.compile(f"{UNDEFINED_REFERENCE}|multiple definition"),
    re.compile(r"(?i)^(?!.*(warning:|note:|in function|messages:))."),
)
# The linker's path, the random names of gcc's temporary files, and section offsets.
TOOL_DETAIL = re.compile(r"^/\S*/ld: |\bcc\w{6}\.(o|s:\d+): ?|\(\.\w+\+0x\w+\):")
MAX_LINE_LENGTH = 1000
LIMIT_MESSAGES = {
    "CPU time limit exceeded": f"{sandbox.MAX_CPU_SECONDS} s of CPU time",
    "File size limit exceeded": f"{sandbox.MAX_FILE_SIZE >> 20} MiB for a file",
    "out of memory|memory exhausted": f"{sandbox.MAX_MEMORY_SIZE >> 20} MiB of memory",
}
HOST_ERROR = re.compile(r"No space left on device|Killed signal terminated program")


class Builder:
    """No build can read private_paths, even if they are among the system's files."""

    def __init__(
        self,
        lab: Lab,
        file_names: tuple[str, ...],
        board: Board,
        private_paths: list[Path],
    ) -> None:
        self._lab, self._file_names, self._board = lab, file_names, board
        self._private_names = _list_private_names(lab, private_paths)
        self._readable_paths = _list_readable_paths(board, private_paths)

    def build_submission(self, directory: Path, build_directory: Path) -> Path:
        """Returns the ELF, in build_directory, or raises GradingFailure."""
        try:
            paths = {name: find_file(directory, name) for name in self._file_names}
            sources = {name: read_source(path) for name, path in paths.items()}
            for name, source in sources.items():
                _reject_outside_includes(source, name)
        except UserError as error:
            raise GradingFailure(Verdict.BUILD_ERROR, str(error)) from None
        message = self._run_recipe(sources, build_directory / "submission")
        if message is None:
            return build_directory / "submission" / OUTPUT_NAME / ELF_NAME
        if not any(text in message for text in [*paths, UNDEFINED_REFERENCE]):
            if message == self._run_recipe({}, build_directory / "untouched"):
                raise UserError(f"The lab itself does not build: {message}")
        for name, path in paths.items():
            message = message.replace(f"{name}:", f"{path.relative_to(directory)}:")
        raise GradingFailure(Verdict.BUILD_ERROR, message)

    def _run_recipe(self, sources: dict[str, bytes], directory: Path) -> str | None:
        """Builds the lab with `sources` as its own. Returns the first error, if any."""
        copy = copy_lab(self._lab, directory / "lab")
        for private_name in self._private_names:
            (copy.directory / private_name).unlink(missing_ok=True)
        for name, source in sources.items():
            (copy.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (copy.directory / name).write_bytes(source)
        command = copy.make_recipe(self._board, directory / OUTPUT_NAME).command
        status, log = _run_in_sandbox(command, directory, self._readable_paths)
        log = log.replace(f"{copy.directory}/", "").replace(f"{directory}/", "")
        return _find_first_error(log) if status else None


def _list_private_names(lab: Lab, private_paths: list[Path]) -> set[Path]:
    """Returns the files to remove from a copy of the lab: those that hold checks."""
    names, root = {Path(LAB_FILE_NAME)}, lab.directory.resolve()
    for path in private_paths:
        if root in (target := Path(os.path.realpath(path))).parents:
            name = target.relative_to(root)
            if not target.is_dir():
                names.add(name)
            elif not any(map(ANSWER_KEY_NAME.fullmatch, name.parts)):
                raise UserError(
                    f"{path} is inside the lab, where other submissions could include"
                    " it. Move the submissions out of the lab's directory."
                )
    return names


def _list_readable_paths(board: Board, private_paths: list[Path]) -> list[Path]:
    """Returns what a build may read: its tools, but nothing in private_paths."""
    tools = [shutil.which(name) for name in (board.compiler, "make")]
    prefixes = [Path(tool).resolve().parent.parent for tool in tools if tool]
    roots = {path.resolve() for path in [*map(Path, SYSTEM_PATHS), *prefixes]}
    excluded = {Path(os.path.realpath(each)) for each in [ROOT, *private_paths]}
    paths = [path for root in roots for path in _subtract_paths(root, excluded)]
    return [*paths, ROOT / "boards", COMMON_DIRECTORY]


def _subtract_paths(root: Path, excluded: set[Path]) -> Iterator[Path]:
    """Landlock has no rule that denies, so this lists the excluded paths' siblings."""
    if root in excluded or root.is_symlink() or not os.access(root, os.R_OK):
        return
    if any(path.is_relative_to(root) for path in excluded):
        for child in root.iterdir():
            yield from _subtract_paths(child, excluded)
    else:
        yield root


def _reject_outside_includes(source: bytes, name: str) -> None:
    """Gives a clear error for the usual forms. The sandbox stops all the others."""
    for match in INCLUDED_PATH.finditer(source):
        path = Path(os.fsdecode(match[1]).removeprefix("../common/"))
        if path.is_absolute() or ".." in path.parts:
            line_number = source.count(b"\n", 0, match.start()) + 1
            raise UserError(
                f"{name}:{line_number}: {path} is outside the lab, so it cannot be"
                " included."
            )


def _run_in_sandbox(
    command: list[str], build_directory: Path, readable_paths: list[Path]
) -> tuple[int, str]:
    """Returns (exit status, output). The limit on a file's size bounds the output."""
    launcher = [sys.executable, "-I", "-S", sandbox.__file__]
    with open(build_directory / "log", "w+b") as log:
        process = subprocess.Popen(
            [*launcher, build_directory, *readable_paths, "--", *command],
            env={
                "PATH": os.environ.get("PATH", os.defpath),
                "TMPDIR": str(build_directory),
                "LC_ALL": "C",
                "CCACHE_DISABLE": "1",  # its cache is outside the sandbox
            },
            cwd=build_directory,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            status = process.wait(BUILD_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise UserError(
                f"The build did not end within {BUILD_TIMEOUT_SECONDS} s."
            ) from None
        log.seek(0)
        return status, log.read().decode(errors="replace")


def _find_first_error(log: str) -> str:
    # An indented line quotes the source.
    lines = [each[:MAX_LINE_LENGTH] for each in log.splitlines() if each[:1] != " "]
    log = "\n".join(lines)
    if match := HOST_ERROR.search(log):
        raise UserError(f"The host could not finish the build: {match[0]}.")
    for pattern, limit in LIMIT_MESSAGES.items():
        if re.search(pattern, log):
            return f"The build exceeded its limit of {limit}."
    matches = (line for each in ERROR_PATTERNS for line in filter(each.search, lines))
    return TOOL_DETAIL.sub("", next(matches, "make failed with no message."))
