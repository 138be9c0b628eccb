"""`make lint`: every checker runs on the tests too, except mypy and the layer check."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pistub import ROOT
from pistub.boards import BOARDS, DEFAULT_BOARD, Board
from pistub.cli import options, packages
from pistub.errors import UserError

PACKAGES = """
    clang-format clang-tidy flake8 mypy python3-typeshed python3-pyelftools libc6-dev
    libcmocka-dev zlib1g-dev libglib2.0-dev pkgconf
""".split()
INCLUDE_FLAGS = ["-std=gnu11", "-I.", "-Istub", "-Istub/include"]
NEWLIB_FLAG = "-isystem/usr/lib/arm-none-eabi/include"
# C that runs on the development machine. All other C runs on a board.
NATIVE_DIRECTORIES = ("tests/unit/", "tests/fuzz/", "tests/isa/", "tests/strict/")


def add_commands(subparsers: options.Subparsers) -> None:
    options.add_command(subparsers, "lint", run_lint)
    options.add_command(subparsers, "layers", run_layer_check)


def run_layer_check(arguments: options.Arguments) -> None:
    """Check includes, symbols and imports against layers.toml."""
    for board in BOARDS.values():
        packages.ensure_installed("python3-pyelftools", *packages.get_toolchain(board))
    from pistub.devtools import layers  # needs pyelftools

    violations = layers.check_host()
    for board in BOARDS.values():
        violations += layers.check_stub(board)
    if violations:
        raise UserError(
            "\n".join(["layers.toml is violated:", *dict.fromkeys(violations)])
        )


def run_lint(arguments: options.Arguments) -> None:
    """Run the layer check, clang-format, clang-tidy, flake8 and mypy."""
    for board in BOARDS.values():
        packages.ensure_installed(*PACKAGES, *packages.get_toolchain(board))
    os.chdir(ROOT)
    files = sorted(str(file) for file in Path().glob("[!.]*/**/*.[ch]"))
    files = [file for file in files if not file.startswith("build/")]
    commands = [
        ["./pistub", "layers"],
        [sys.executable, "-m", "mypy", "--no-error-summary"],
        [sys.executable, "-m", "flake8"],
        ["clang-format", "--dry-run", "-Werror", *files],
        *_get_tidy_commands([file for file in files if file.endswith(".c")]),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failure_count = list(pool.map(_run_check, commands)).count(False)
    if failure_count:
        raise UserError(f"{failure_count} of {len(commands)} checks failed.")
    print(f"All {len(commands)} checks are clean.")


def _run_check(command: list[str]) -> bool:
    """Returns whether it passed, and prints its output if it did not."""
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def _get_tidy_commands(sources: list[str]) -> list[list[str]]:
    """Each file is checked once, as the first board that uses it compiles it."""
    flags: dict[str, list[str]] = {}
    for board in BOARDS.values():
        flags = _get_stub_flags(board) | flags
    program_flags = [*flags["kernel/main.c"], NEWLIB_FLAG, "-Wno-everything"]
    program_flags += [f"-DPERIPHERALS={DEFAULT_BOARD.peripherals:#x}", "-DBOARD_PI1"]
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True)
    native_flags = INCLUDE_FLAGS + glib.replace("-I", "-isystem").split()
    for source in sources:
        is_native = source.startswith(NATIVE_DIRECTORIES)
        flags.setdefault(source, native_flags if is_native else program_flags)
    return [["clang-tidy", "--quiet", each, "--", *flags[each]] for each in sources]


def _get_stub_flags(board: Board) -> dict[str, list[str]]:
    query = ["make", "-s", "--no-print-directory", f"BOARD={board.name}"]
    output = subprocess.check_output([*query, "compile-flags"], text=True)
    sources, flags = output.splitlines()
    return dict.fromkeys(sources.split(), flags.split())
