"""Installs the Debian packages that a command needs."""

import importlib.util
import os
import shutil
import subprocess

from pistub import ROOT
from pistub.boards import BOARDS, Board
from pistub.errors import UserError

GDB = os.environ.get("PISTUB_GDB", "gdb-multiarch")

SERIAL_PORT = ["python3-serial"]
ELF_READER = ["python3-pyelftools"]
DEBUGGER = ["gdb-multiarch", *ELF_READER, *SERIAL_PORT]
EMULATOR = ["qemu-system-arm"]


def get_toolchain(board: Board) -> list[str]:
    """Returns the packages that build for board: make, gcc, binutils, C library."""
    triple = board.toolchain.rstrip("-")
    return ["make", f"gcc-{triple}", f"binutils-{triple}", board.c_library_package]


# These packages count as installed if what they provide works, whatever its origin.
# dpkg is queried for the others.
EXECUTABLES = {
    **{
        f"{package}-{board.toolchain.rstrip('-')}": board.toolchain + executable
        for board in BOARDS.values()
        for package, executable in [("gcc", "gcc"), ("binutils", "objcopy")]
    },
    "gdb-multiarch": GDB,
    "qemu-system-arm": "qemu-system-arm",
    "qemu-user": "qemu-ppc",
    "make": "make",
    "clang": "clang",
    "lld": "ld.lld",
}
PYTHON_MODULES = {"python3-serial": "serial", "python3-pyelftools": "elftools"}
# A compiler only recommends its C library, so it is often installed without one.
C_LIBRARIES = {board.c_library_package: board for board in BOARDS.values()}


def ensure_installed(*packages: str) -> None:
    """Installs the missing packages. Without apt, a UserError lists them."""
    missing = [name for name in dict.fromkeys(packages) if not _is_installed(name)]
    if not missing:
        return
    if not shutil.which("apt-get"):
        listing = _describe_packages(missing)
        raise UserError(f"Install your system's equivalent of these packages:{listing}")
    subprocess.run([ROOT / "host" / "install-packages", *missing], check=True)
    importlib.invalidate_caches()
    if broken := [name for name in missing if not _is_installed(name)]:
        raise UserError(
            "These packages are installed but unusable. Check PATH, or run"
            f" `apt-get reinstall` on them:{_describe_packages(broken)}"
        )


def _describe_packages(names: list[str]) -> str:
    purposes = EXECUTABLES | PYTHON_MODULES
    for name, board in C_LIBRARIES.items():
        purposes[name] = f"the C headers of {board.compiler}"
    return "".join(f"\n  {name} (for {purposes.get(name, name)})" for name in names)


def _is_installed(package: str) -> bool:
    if package in EXECUTABLES:
        return shutil.which(EXECUTABLES[package]) is not None
    if package in PYTHON_MODULES:
        return importlib.util.find_spec(PYTHON_MODULES[package]) is not None
    if package in C_LIBRARIES:
        return _has_c_library(C_LIBRARIES[package])
    if not shutil.which("apt-get"):
        return True
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True).stdout.startswith(b"installed")


def _has_c_library(board: Board) -> bool:
    """Whether board.compiler finds the standard headers and its specs files."""
    if not shutil.which(board.compiler):
        return False
    command = [board.compiler, *board.libraries, "-fsyntax-only", "-xc", "-"]
    source = b"#include <stdint.h>\n#include <string.h>\n"
    return subprocess.run(command, input=source, capture_output=True).returncode == 0
