"""Finds QEMU 10 or later. Debian 12 has 7.2, so there it comes from the backports."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

from pistub import debian
from pistub.boards import Board
from pistub.errors import UserError
from pistub.paths import ensure_cached_directory

MINIMUM_VERSION = 10
PACKAGE = "qemu-system-arm"
BACKPORTS_RELEASE = "bookworm"


class QemuUnavailableError(UserError):
    """The system's QEMU is too old, and there is no source for a later one."""


def find_qemu(board: Board) -> str:
    """Returns the command of a QEMU that has the board's machine."""
    if board.qemu_minimum_version < MINIMUM_VERSION:
        return board.qemu_command
    try:
        return str(ensure_recent_qemu(board.qemu_command))
    except QemuUnavailableError as error:
        raise QemuUnavailableError(f"Cannot emulate a {board.model}. {error}") from None


@functools.cache
def ensure_recent_qemu(command: str) -> Path:
    """Returns the executable for `command`, such as `qemu-system-arm`.

    The system's QEMU must be installed: the backport runs on its libraries.
    """
    version = get_major_version(command)
    if version >= MINIMUM_VERSION:
        return Path(shutil.which(command) or command)
    if debian.get_release() != BACKPORTS_RELEASE:
        raise QemuUnavailableError(
            f"This needs QEMU {MINIMUM_VERSION} or later, and {command} is version"
            f" {version}. Put a later one on PATH."
        )
    directory = ensure_cached_directory(f"qemu-{MINIMUM_VERSION}", _download_backport)
    try:
        get_major_version(directory / command)
    except UserError as error:
        raise UserError(f"{error}\nDelete {directory} to download it again.") from None
    return directory / command


def get_major_version(command: str | Path) -> int:
    try:
        result = subprocess.run([command, "--version"], capture_output=True, text=True)
    except OSError as error:
        raise UserError(f"Cannot run {command}: {error.strerror}.") from None
    if match := re.search(r"version (\d+)", result.stdout):
        return int(match[1])
    raise UserError(f"`{command} --version` failed: {result.stderr.strip()}")


def _download_backport(root: Path) -> Path:
    """Returns the directory of the executables, under `root`."""
    suite = f"{BACKPORTS_RELEASE}-backports"
    print(f"Fetching QEMU {MINIMUM_VERSION} from {suite}, once.", flush=True)
    try:
        debian.PrivateApt(root, suite, "main").unpack_package(PACKAGE)
    except UserError as error:
        raise UserError(
            f"{error}Check the network, or put QEMU {MINIMUM_VERSION} or later on PATH."
        ) from None
    return root / "usr" / "bin"
