"""`pistub lab`: lists the labs, copies one, or builds its program and opens it."""

import contextlib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from pistub import ROOT
from pistub.boards import Board
from pistub.cli import debug, options, packages
from pistub.course.lab import Lab, copy_lab, find_lab, list_lab_directories, read_lab
from pistub.errors import UserError
from pistub.paths import get_cache_directory


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "lab", run_lab)
    parser.add_argument(
        "name",
        metavar="N|DIR",
        nargs="?",
        help="a lab's number or directory (default: list the labs)",
    )
    parser.add_argument(
        "--copy",
        metavar="DIR",
        type=options.parse_path,
        help="copy the lab to DIR, without its answer key, instead of opening it",
    )
    options.add_port(parser)
    options.add_board(parser, "the lab's own")


def run_lab(arguments: options.Arguments) -> None:
    """Open a lab in GDB, or make your own copy of it."""
    if arguments.copy and not arguments.name:
        raise UserError("--copy needs a lab, as in `pistub lab 3 --copy DIR`.")
    if not arguments.name:
        _print_labs()
    elif arguments.copy:
        _make_copy(find_lab(arguments.name), arguments)
    else:
        _open_lab(find_lab(arguments.name), arguments)


def _print_labs() -> None:
    print("The labs:")
    for number, directory in list_lab_directories().items():
        try:
            title = read_lab(directory).title
        except UserError as error:
            title = f"(cannot be opened: {error})"
        print(f" {number:>2}  {title}")
    command = _get_command_name()
    print(f"Open one with `{command} lab 1` or `make lab N=1`.")
    print(f"Make your own copy with `{command} lab 1 --copy DIR`.")


def _get_command_name() -> str:
    """Returns what the user types to run pistub, which may not be on PATH."""
    script, found = ROOT / "pistub", shutil.which("pistub")
    if found and Path(found).resolve() == script.resolve():
        return "pistub"
    return "./pistub" if Path.cwd() == ROOT else shlex.quote(str(script))


def _make_copy(lab: Lab, arguments: options.Arguments) -> None:
    directory = copy_lab(lab, arguments.copy).directory
    words = ["lab", str(directory)]
    words += ["--port", arguments.port] if arguments.port else []
    words += ["--board", arguments.board.name] if arguments.board else []
    print(f'Copied "{lab.title}" to {directory}. Open it with:')
    print(f"  {_get_command_name()} {shlex.join(words)}")


def _open_lab(lab: Lab, arguments: options.Arguments) -> None:
    packages.ensure_installed("make", *packages.DEBUGGER)
    _install_lab_packages(lab)
    board = choose_board(lab.board, arguments)
    output_directory = _build_lab(lab, board)
    numbers = {path: number for number, path in list_lab_directories().items()}
    number = numbers.get(lab.directory)
    print(f"Lab {number}: {lab.title}" if number else f"Lab: {lab.title}")
    if (worksheet := lab.directory / "worksheet.md").exists():
        print(f"Worksheet: {worksheet}")
    if board:
        debug.debug_program(output_directory / "lab.elf", arguments.port, board)
    debug.exec_gdb([], f"--cd={output_directory}")


def _install_lab_packages(lab: Lab) -> None:
    """A lab from elsewhere gets only those packages that a lab under labs/ uses."""
    trusted_names: set[str] = set()
    for directory in list_lab_directories().values() if lab.packages else ():
        with contextlib.suppress(UserError):
            trusted_names.update(read_lab(directory).packages)
    packages.ensure_installed(*(name for name in lab.packages if name in trusted_names))
    if other_names := [name for name in lab.packages if name not in trusted_names]:
        print(
            "This lab asks for packages that pistub does not install. If you trust it:"
            f"\n  sudo apt-get install {' '.join(other_names)}",
            file=sys.stderr,
        )


def choose_board(default: Board | None, arguments: options.Arguments) -> Board | None:
    """`default` is the board in lab.toml. A lab without one runs on the host."""
    board: Board | None = arguments.board
    if not default:
        if board or arguments.port:
            raise UserError("This lab uses no board, so omit --board and --port.")
        return None
    if arguments.port:
        board = debug.detect_board(arguments.port, board)
    if board and board.bits != default.bits:
        advice = debug.suggest_word_size(board, default.bits, arguments.port)
        raise UserError(
            f"This lab is in {default.bits} bits, but {board.name} runs"
            f" {board.bits}-bit programs. {advice}"
        )
    return board or default


def _build_lab(lab: Lab, board: Board | None) -> Path:
    """Builds in the user's cache, since the lab's directory may be read-only."""
    path_hash = hashlib.sha1(os.fsencode(f"{ROOT}:{lab.directory}")).hexdigest()[:8]
    name = re.sub(r"[^\w-]", "_", lab.directory.name)  # safe in any Makefile
    target = board.name if board else "host"
    output_directory = get_cache_directory() / path_hash / name / target
    if board:
        packages.ensure_installed(*packages.get_toolchain(board))
    try:
        lab.make_recipe(board, output_directory).build()
    except subprocess.CalledProcessError:
        raise UserError(
            f"The lab in {lab.directory} did not build. Fix the errors above, then"
            " open it again."
        ) from None
    return output_directory
