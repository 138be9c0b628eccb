"""Reads a submission's files, none of which is trusted."""

import codecs
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pistub.course.lab import LAB_FILE_NAME, read_lab_file
from pistub.course.student_copy import ANSWER_KEY_NAME
from pistub.errors import UserError

MAX_SOURCE_SIZE = 1 << 20


def read_title(directory: Path) -> str:
    """Returns the title in the submission's lab.toml, its only setting in use."""
    path = find_file(directory, LAB_FILE_NAME)
    try:
        title = read_lab_file(path).get("title")
    except (ValueError, RecursionError):  # tomllib's, for a huge number or nesting
        raise UserError(f"{path.name} is not valid TOML.") from None
    if not isinstance(title, str):
        raise UserError(f"{path.name} has no title.")
    return title


def read_source(path: Path) -> bytes:
    """Returns the text with no byte-order mark and with LF, as GNU as needs it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path.name}: {error.strerror}.") from None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    return b"".join(line + b"\n" for line in lines)


def find_file(directory: Path, name: str) -> Path:
    """Finds `name` in any letter case. It must be a regular file in `directory`."""
    path = directory
    try:
        for part in PurePosixPath(name).parts:
            path /= _match_entry(path, part)
        if not Path(os.path.realpath(path)).is_relative_to(directory.resolve()):
            raise UserError(f"{name} is a symbolic link out of the submission.")
        size = path.stat().st_size
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}.") from None
    if not path.is_file():
        raise UserError(f"{name} is not a regular file.")
    if size > MAX_SOURCE_SIZE:
        raise UserError(f"{name} has {size} bytes; the limit is {MAX_SOURCE_SIZE}.")
    return path


def _match_entry(directory: Path, name: str) -> str:
    matches = [each for each in os.listdir(directory) if each.lower() == name.lower()]
    if name in matches:
        return name
    if not matches:
        raise UserError(f"{name} is missing.{_suggest_subdirectory(directory, name)}")
    if len(matches) > 1:
        raise UserError(f"{name} is ambiguous: {' or '.join(sorted(matches))}.")
    return matches[0]


def _suggest_subdirectory(directory: Path, name: str) -> str:
    """`directory` may be a whole class, or an archive's extra top level."""
    for child in sorted(directory.iterdir()):
        with suppress(OSError):
            if not ANSWER_KEY_NAME.fullmatch(child.name) and (child / name).is_file():
                return f" The subdirectory {child.name} has one: grade that instead."
    return ""
