"""Finds the recipe of a program of ours. A foreign program has none."""

import re
from contextlib import suppress
from pathlib import Path

from pistub import IN_CHECKOUT, ROOT
from pistub.boards import BOARDS
from pistub.course.project import find_project_recipe
from pistub.paths import get_cache_directory
from pistub.recipes import Recipe, read_recorded_recipe

# stub/build.mk keeps the value of each of these make variables in a file.
VALUE_FILE_NAMES = {"WAIT": "WAIT.value", "FEATURES": "LINKED_FEATURES.value"}


def find_recipe(program: Path) -> Recipe | None:
    """`program` is the resolved path of an ELF file or a raw image."""
    return (
        _find_led_kernel_recipe(program)
        or _find_lab_recipe(program)
        or find_project_recipe(program)
    )


def _find_led_kernel_recipe(program: Path) -> Recipe | None:
    """A plain `make` records no recipe, so the variables come from its own files."""
    directory, build_directory = program.parent, (ROOT / "build").resolve()
    if not (IN_CHECKOUT and directory.parent.is_relative_to(build_directory)):
        return None
    if program.name not in ("kernel.elf", "kernel.img") or directory.name not in BOARDS:
        return None
    build_root = "build" / directory.parent.relative_to(build_directory)
    variables = [f"BOARD={directory.name}", f"BUILD={build_root}"]
    with suppress(OSError):
        for name, file_name in VALUE_FILE_NAMES.items():
            variables.append(f"{name}={(directory / file_name).read_text().strip()}")
        if all(re.fullmatch(r"[\w=/ -]*", each) for each in variables):
            return Recipe(ROOT, directory, tuple(variables))
    return None


def _find_lab_recipe(program: Path) -> Recipe | None:
    """Only pistub writes to its cache, so a record there is its own."""
    if program.is_relative_to(get_cache_directory().resolve()):
        return read_recorded_recipe(program.parent)
    return None
