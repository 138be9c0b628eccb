"""The stub's build outputs. A checkout builds them; an installed copy contains them."""

from pathlib import Path

from pistub import IN_CHECKOUT, ROOT
from pistub.boards import Board
from pistub.cli import packages
from pistub.errors import UserError
from pistub.recipes import Recipe

OUTPUT_FILES = ("kernel.elf", "kernel.img", "libpistub.a", "stub.elf")


def ensure_built(board: Board, *variables: str, build_root: str = "build") -> Path:
    """Returns the directory that holds the board's up-to-date OUTPUT_FILES."""
    if not board.has_stub:
        raise UserError(f"This copy of pistub was installed without {board.name}.")
    output_directory = ROOT / build_root / board.name
    if IN_CHECKOUT:
        packages.ensure_installed(*packages.get_toolchain(board))
        variables += (f"BOARD={board.name}", f"BUILD={build_root}")
        Recipe(ROOT, output_directory, variables).build()
    return output_directory
