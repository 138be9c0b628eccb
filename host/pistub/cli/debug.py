"""`pistub debug`: opens GDB on a real or an emulated board."""

import os
import socket
import sys
from pathlib import Path
from typing import NoReturn

from pistub import ROOT
from pistub.boards import BOARDS, DEFAULT_BOARD, Board, find_board
from pistub.cli import images, options, packages
from pistub.emulator.background import start_emulator
from pistub.emulator.recent_qemu import find_qemu
from pistub.errors import UserError
from pistub.raw_image import is_raw_image


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "debug", run_debug)
    parser.add_argument(
        "elf", nargs="?", type=options.parse_path, help="default: the LED kernel"
    )
    options.add_port(parser)
    options.add_board(parser, "the one the ELF was built for")
    parser.add_argument(
        "--attach",
        action="store_true",
        help="load nothing: stop what already runs on the board at --port",
    )


def run_debug(arguments: options.Arguments) -> None:
    """Open GDB on the first instruction of a program."""
    if arguments.attach and not arguments.port:
        raise UserError("--attach needs --port: an emulated board has run nothing yet.")
    debug_program(arguments.elf, arguments.port, arguments.board, arguments.attach)


def debug_program(
    elf: Path | None, port: str | None, board: Board | None, attach: bool = False
) -> NoReturn:
    """With no port, emulates the board. With no elf, debugs the LED kernel."""
    # The toolchain also assembles the emulated firmware.
    emulation = [*packages.EMULATOR, *packages.get_toolchain(board or DEFAULT_BOARD)]
    packages.ensure_installed(*packages.DEBUGGER, *([] if port else emulation))
    elf_board = choose_board(elf) if elf else DEFAULT_BOARD
    board = detect_board(port, board) if port else board or elf_board
    if elf and elf_board.bits != board.bits:
        raise UserError(
            f"{elf.name} is a {elf_board.bits}-bit program, but {board.name} runs"
            f" {board.bits}-bit ones. {suggest_word_size(board, elf_board.bits, port)}"
        )
    is_raw = elf is not None and is_raw_image(elf)  # GDB itself cannot open one
    load_command = f'rpi load "{elf}"' if is_raw else "rpi load"
    commands = [load_command] if (elf or port) and not attach else []
    # The old program's stop location is meaningless with the new program's symbols.
    prefix = "with suppress-cli-notifications on -- " if commands else ""
    elf = elf or images.ensure_built(board) / "kernel.elf"
    if not port:
        image = prepare_emulation(board)
        port, control_socket = start_emulator(board, image, sends_messages=True)
        print(f"Emulating a {board.model}, with its serial port on {port}.")
        commands.append(_pass_to_gdb(control_socket, port))
    gdb_arguments = [] if is_raw else [str(elf)]
    exec_gdb([f"{prefix}rpi connect {port}", *commands], *gdb_arguments)


def prepare_emulation(board: Board) -> Path:
    """Installs and builds what an emulated board needs. Returns its card's image."""
    packages.ensure_installed(*packages.EMULATOR, *packages.get_toolchain(board))
    find_qemu(board)  # here, Ctrl-C can interrupt its download
    return images.ensure_built(board) / "kernel.img"


def exec_gdb(commands: list[str], *arguments: str) -> NoReturn:
    """Replaces this process, so that signals and the exit status are GDB's own."""
    helper = ROOT / "host" / "gdbinit.py"
    sys.stdout.flush()
    os.execvp(
        packages.GDB,
        [packages.GDB, "-q", f"--directory={ROOT}", f"--command={helper}"]
        + [f"--eval-command={command}" for command in commands]
        + list(arguments),
    )


def detect_board(port: str, expected: Board | None) -> Board:
    """Returns the board of the stub on `port`."""
    from pistub.client.diagnosis import probe_port  # pyserial may be newly installed

    board = probe_port(port).board
    if expected and expected != board:
        raise UserError(f"The stub on {port} is for {board.name}, not {expected.name}.")
    return board


def choose_board(path: Path) -> Board:
    """Returns the board whose stub the ELF links, or else the oldest that runs it."""
    from pistub.elf import ElfImage  # pyelftools may be newly installed

    elf = ElfImage(path)
    if linked_board := elf.find_linked_board():
        return linked_board
    for board in BOARDS.values():
        is_supported = elf.architecture not in board.unsupported_architectures
        if elf.machine == board.elf_machine and is_supported:
            return board
    raise UserError(f"{path.name} is built for {elf.machine}, not for a Pi.")


def suggest_word_size(board: Board, bits: int, port: str | None) -> str:
    """Returns a sentence on how to run a program of `bits` bits in board's place."""
    sibling = find_board(board.peripherals, bits)
    if not sibling:
        return f"A {board.models} has no {bits}-bit mode."
    if port:
        return f"`pistub sdcard --bits {bits}` makes the card for it."
    return f"Use --board {sibling.name}."


def _pass_to_gdb(control_socket: socket.socket, port: str) -> str:
    """Keeps control_socket open across exec. Returns the command that adopts it."""
    control_socket.set_inheritable(True)
    return (
        "python from pistub.commands.power_cycle import attach_emulator;"
        f" attach_emulator({control_socket.detach()}, {port!r})"
    )
