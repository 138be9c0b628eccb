"""`pistub new`: creates a self-contained project that links with the stub."""

import os
import shlex
import shutil
from pathlib import Path

from pistub import ROOT
from pistub.boards import DEFAULT_BOARD, Board
from pistub.cli import images, options, packages
from pistub.course import project
from pistub.errors import UserError


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "new", run_new)
    parser.add_argument("directory", metavar="DIR", type=options.parse_path)
    options.add_board(parser, DEFAULT_BOARD.name)


def run_new(arguments: options.Arguments) -> None:
    """Start a kernel of your own, linked with the stub."""
    directory: Path = arguments.directory
    board: Board = arguments.board or DEFAULT_BOARD
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise UserError(f"{directory} exists already. Name a new or empty directory.")
    packages.ensure_installed(*packages.get_toolchain(board))
    stub_files = [
        images.ensure_built(board) / "libpistub.a",
        ROOT / "stub" / "include" / "pistub.h",
        ROOT / "linker" / "kernel.ld",
        ROOT / "linker" / "program.ld",
    ]
    (directory / "pistub").mkdir(parents=True)
    for path in stub_files:
        shutil.copyfile(path, directory / "pistub" / path.name)
    shutil.copyfile(ROOT / "boot" / board.boot_source, directory / "boot.S")
    shutil.copyfile(project.TEMPLATE_DIRECTORY / "main.c", directory / "main.c")
    (directory / "Makefile").write_bytes(os.fsencode(project.generate_makefile(board)))
    project.register_project(directory)
    print(f"Next: cd {shlex.quote(str(directory))} && make debug")
