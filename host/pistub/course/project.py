"""A `pistub new` project: its Makefile, and whether that is safe to run.

A downloaded directory can look exactly like a project, so its layout proves nothing.
"""

import hashlib
import os
import re
import secrets
import shlex
from contextlib import suppress
from pathlib import Path

from pistub import ROOT
from pistub.boards import BOARDS, Board
from pistub.paths import get_cache_directory
from pistub.recipes import Recipe

TEMPLATE_DIRECTORY = Path(__file__).with_name("template")
ALIGNED_LIBRARY_PATH = """\
# The Cortex-A7's own newlib makes unaligned accesses, which fault with the MMU off.
LIBRARIES += -L"$(dir $(shell $(CROSS)gcc -print-file-name=libc.a))"
"""
OUTPUT_NAMES = {"kernel.elf", *(board.card_image for board in BOARDS.values())}
TOKEN_PATH = "pistub/.token"
# The Makefile passes the names of the sources to the shell and to gcc unquoted.
PLAIN_FILE_NAME = re.compile(r"\w[\w.+-]*")


def generate_makefile(board: Board) -> str:
    command = shlex.quote(str(ROOT / "pistub"))
    values = {
        "BOARD": board.name,
        "IMAGE": board.card_image,
        "CROSS": board.toolchain,
        "FLAGS": " ".join(board.flags),
        "LIBRARIES": " ".join(board.libraries),
        "LIBRARY_PATH": ALIGNED_LIBRARY_PATH if board.c_library_is_unaligned else "",
        "PISTUB": command.replace("$", "$$").replace("#", r"\#"),
    }
    template = (TEMPLATE_DIRECTORY / "Makefile.in").read_text()
    return re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], template)


def register_project(directory: Path) -> None:
    """Records in the cache that this user has created the project in `directory`."""
    with suppress(OSError):
        (directory / TOKEN_PATH).write_text(secrets.token_hex())
        path = _get_registration_path(directory)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def find_project_recipe(program: Path) -> Recipe | None:
    """Returns None unless `program` is an output of a project that is safe to build."""
    directory = program.parent
    if program.name not in OUTPUT_NAMES or not (directory / "pistub").is_dir():
        return None
    for is_trusted in (_is_registered, _is_parent_make_directory):
        with suppress(OSError):
            if is_trusted(directory):
                return Recipe(directory, directory, (program.name,))
    with suppress(OSError):
        if _has_generated_makefile(directory):
            # Neither a GNUmakefile nor a built-in rule may replace that Makefile.
            return Recipe(directory, directory, ("-r", "-f", "Makefile", program.name))
    return None


def _get_registration_path(directory: Path) -> Path:
    """Depends on the token too, since a download may later replace the directory."""
    key = bytes(directory.resolve()) + b"\0" + (directory / TOKEN_PATH).read_bytes()
    return get_cache_directory() / "projects" / hashlib.sha256(key).hexdigest()


def _is_registered(directory: Path) -> bool:
    return _get_registration_path(directory).exists()


def _is_parent_make_directory(directory: Path) -> bool:
    """Whether `make debug` in `directory` has started this process."""
    parent = Path(f"/proc/{os.getppid()}")
    name, *arguments = (parent / "cmdline").read_bytes().split(b"\0")
    has_other_makefile = any(re.match(rb"-f|--(make)?file", each) for each in arguments)
    is_make = name.endswith(b"make") and not has_other_makefile
    return is_make and b"debug" in arguments and directory.samefile(parent / "cwd")


def _has_generated_makefile(directory: Path) -> bool:
    """Whether make would run only the commands that generate_makefile wrote."""
    inputs = [*directory.glob("*.[Sch]"), *directory.glob("pistub/[!.]*")]
    if not all(PLAIN_FILE_NAME.fullmatch(path.name) for path in inputs):
        return False
    if any(directory.glob("*.specs")):  # gcc may run the commands in one
        return False
    rules = _extract_build_rules(os.fsdecode((directory / "Makefile").read_bytes()))
    return any(
        rules == _extract_build_rules(generate_makefile(board))
        for board in BOARDS.values()
    )


def _extract_build_rules(makefile: str) -> str:
    """Omits what differs between copies of pistub. Only `debug` expands PISTUB."""
    pattern = rf"(?m)^({re.escape(ALIGNED_LIBRARY_PATH)})?PISTUB \?= .*[^\\\n]$"
    return re.sub(pattern, "", makefile.replace("\r\n", "\n"))
