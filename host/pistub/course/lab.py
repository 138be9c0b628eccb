"""A lab directory, and its lab.toml."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pistub import ROOT
from pistub.boards import BOARDS, Board
from pistub.course.student_copy import copy_student_files
from pistub.errors import UserError
from pistub.recipes import Recipe

LAB_FILE_NAME = "lab.toml"
LABS_DIRECTORY = ROOT / "labs"
KEYS = ("title", "board", "packages", "exercise", "check")
PACKAGE_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]+")  # Debian Policy, 5.6.1


@dataclass(frozen=True)
class Lab:
    directory: Path
    title: str
    board: Board | None  # None if the lab runs on the host
    packages: tuple[str, ...]
    settings: dict[str, Any]  # all of lab.toml

    def make_recipe(self, board: Board | None, output_directory: Path) -> Recipe:
        """lab.mk explains how a lab outside labs/ finds `../common`."""
        common_directory = LABS_DIRECTORY / "common"
        variables = [f"OUT={output_directory}", f"PISTUB_COMMON={common_directory}"]
        variables += [f"BOARD={board.name}"] if board else []
        arguments = [variable.replace("$", "$$") for variable in variables]
        arguments.append(f"-I{common_directory}")
        return Recipe(self.directory, output_directory, tuple(arguments))


def read_lab_file(path: Path) -> dict[str, Any]:
    import tomllib  # only the labs need Python 3.11

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: the encoding must be UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def read_lab(directory: Path) -> Lab:
    path = directory / LAB_FILE_NAME
    settings = read_lab_file(path)
    if problem := _find_settings_problem(settings):
        raise UserError(f"{path}: {problem}")
    board = BOARDS.get(settings.get("board", "").lower())
    packages = tuple(settings.get("packages", ()))
    return Lab(directory, settings["title"], board, packages, settings)


def _find_settings_problem(settings: dict[str, Any]) -> str | None:
    """Other keys are the author's own, unless one resembles a key that is absent."""
    absent_keys = [key for key in KEYS if key not in settings]
    for key in settings:
        if matches := difflib.get_close_matches(key.lower(), absent_keys, cutoff=0.8):
            return f"unknown key `{key}`; did you mean `{matches[0]}`?"
    if not isinstance(settings.get("title"), str):
        return '`title` is required, and must be a string, such as "Calls"'
    if "board" in settings and str(settings["board"]).lower() not in BOARDS:
        return f"`board` is {settings['board']!r}; choose from {', '.join(BOARDS)}"
    packages = settings.get("packages", [])
    if not isinstance(packages, list) or not all(
        isinstance(name, str) and PACKAGE_NAME.fullmatch(name) for name in packages
    ):
        return f"`packages` is {packages!r}, not a list of Debian package names"
    return None


def list_lab_directories() -> dict[str, Path]:
    """Returns the labs under labs/ in order, by number, or by name if that is taken."""
    directories: dict[str, Path] = {}
    paths = sorted(LABS_DIRECTORY.glob(f"*/{LAB_FILE_NAME}"))
    for path in paths:
        number = path.parent.name.partition("-")[0].lstrip("0") or "0"
        is_usable = number.isdigit() and number not in directories
        directories[number if is_usable else path.parent.name] = path.parent
    return dict(sorted(directories.items(), key=lambda item: (len(item[0]), item[0])))


def find_lab(name: str) -> Lab:
    """`name` is a lab's number or directory."""
    directory = list_lab_directories().get(name.lstrip("0") or "0")
    directory = directory or Path(name).expanduser().resolve()
    if not directory.exists() and (LABS_DIRECTORY / name / LAB_FILE_NAME).is_file():
        directory = LABS_DIRECTORY / name
    if not directory.is_dir():
        raise UserError(
            f"There is no lab {name}. Give a lab's directory, or one of:"
            f" {', '.join(list_lab_directories())}."
        )
    if not (directory / LAB_FILE_NAME).is_file():
        raise UserError(f"There is no lab {name}: {directory} has no {LAB_FILE_NAME}.")
    return read_lab(directory)


def copy_lab(lab: Lab, destination: Path) -> Lab:
    """Copies all but the answer key. `destination` must be new or empty."""
    copy_student_files(lab.directory, destination)
    return read_lab(destination)
