"""Measures how long a board has run, in a way that the host's load does not affect."""

import os
import time
from contextlib import suppress
from pathlib import Path

# A longer interval between two readings means that pistub itself was not running, so
# the board may have been waiting for it.
MAX_INTERVAL_SECONDS = 0.1
PORT_SLOWDOWN = 5  # a Pi with its caches off is slower than the emulator


class BoardClock:
    """The clock of a board on a port. It must be read about every 50 ms."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._last_time = time.monotonic()

    def read_seconds(self) -> float:
        now = time.monotonic()
        self._seconds += self._get_run_time(
            min(now - self._last_time, MAX_INTERVAL_SECONDS)
        )
        self._last_time = now
        return self._seconds

    def _get_run_time(self, interval: float) -> float:
        """Returns the seconds to count since the last reading."""
        return interval / PORT_SLOWDOWN


class EmulatorClock(BoardClock):
    """Counts the time that QEMU runs or sleeps, but not its waits for a host CPU."""

    def __init__(self, process_id: int) -> None:
        super().__init__()
        self._task_directory = Path(f"/proc/{process_id}/task")
        self._cpu_seconds: dict[str, float] = {}  # by thread ID

    def _get_run_time(self, interval: float) -> float:
        run_time, is_sleeping = 0.0, True
        for path in self._task_directory.glob("*/stat"):
            with suppress(OSError):  # the thread has ended
                # See proc_pid_stat(5): state, utime and stime are fields 3, 14 and 15.
                state, *fields = path.read_text().rpartition(")")[2].split()
                seconds = (int(fields[10]) + int(fields[11])) / os.sysconf("SC_CLK_TCK")
                previous = self._cpu_seconds.get(path.parent.name, seconds)
                self._cpu_seconds[path.parent.name] = seconds
                run_time = max(run_time, seconds - previous)
                is_sleeping &= state == "S"
        return interval if is_sleeping else min(run_time, MAX_INTERVAL_SECONDS)
