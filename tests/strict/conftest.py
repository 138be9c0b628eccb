import pytest

from pistub.boards import DEFAULT_BOARD
from pistub.emulator.recent_qemu import QemuUnavailableError, ensure_recent_qemu


@pytest.fixture(autouse=True, scope="session")
def require_recent_qemu():
    """Debian always has one. Another system's user may have to install it."""
    try:
        ensure_recent_qemu(DEFAULT_BOARD.qemu_command)
    except QemuUnavailableError as error:
        pytest.skip(str(error))
