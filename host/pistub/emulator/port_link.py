"""A symbolic link with a fixed name to the emulated board's port."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pistub.errors import UserError

PTY_PATH = re.compile(r"/dev/(pts/|ttys)\d+")  # on Linux and on macOS
# Deletes the link ("$0") to the port ("$1") when standard input closes, which happens
# however this process ends. A link that remained would lead to some later terminal.
CLEANUP_SCRIPT = 'read -r _; [ "$(readlink "$0")" != "$1" ] || rm -f "$0"'


@contextmanager
def link_port(link: Path, port: str, master_fd: int) -> Iterator[None]:
    """Creates `link` for the duration of the context. It overwrites no other file."""
    if _is_stale(link, port):
        link.unlink()
    with subprocess.Popen(
        ["sh", "-c", CLEANUP_SCRIPT, link, port],
        stdin=subprocess.PIPE,
        stdout=master_fd,  # so that the port's name is not reused before the deletion
        start_new_session=True,
    ):
        try:
            link.symlink_to(port)
        except FileExistsError:
            raise UserError(
                f"{link} exists, and another emulator may be using it. Delete it, or"
                " give --link another path."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot create {link}: {error.strerror}.") from None
        yield


def _is_stale(link: Path, port: str) -> bool:
    """Whether link leads to a closed pseudo-terminal, whose name `port` may reuse."""
    target = os.readlink(link) if link.is_symlink() else ""
    return target == port or bool(PTY_PATH.fullmatch(target) and not link.exists())
