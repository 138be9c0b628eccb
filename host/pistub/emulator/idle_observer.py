"""Tells the program's use of the LED from the stub's idle blink, for `emulate`."""

import collections
import time

from pistub.emulator.observer import Observer
from pistub.emulator.qemu import Emulator
from pistub.emulator.stub_state import StubState

# PATTERN_WAITING in stub/drivers/status_led.c: the times between changes, twice over.
SLOT_SECONDS = 0.131
IDLE_BLINK_SLOTS = [1, 1, 1, 5] * 2
# A client that answers the boot marker sends no request until the stub has replied.
SUSPEND_DELAY_SECONDS = 2.0  # since the host's last byte


class IdleObserver(Observer):
    """Suspends a board that has booted, since its stub polls until a client connects.

    A stub also waits when a detached program stops. Only the timing of its blink
    shows that, which is enough to hide the blink but not to suspend the board.
    """

    def __init__(self) -> None:
        self._emulator: Emulator | None = None
        self.is_lit = False
        self._change_count = self._popped_count = 0
        self._is_suspended = False
        self._has_blinked_idle = False
        self._change_time = 0.0
        self._earliest_suspend_time = 0.0
        self._intervals = collections.deque[int](maxlen=len(IDLE_BLINK_SLOTS))

    def attach(self, emulator: Emulator | None) -> None:
        """Call it once the stub has started."""
        self._emulator = emulator

    def pop_change_count(self) -> int:
        """Returns how often the program has changed the LED since the last call."""
        previous_count, self._popped_count = self._popped_count, self._change_count
        return self._popped_count - previous_count

    @property
    def is_idle(self) -> bool:
        """Whether the stub is waiting for a client."""
        state = self._emulator.stub_state if self._emulator else StubState.BOOTED
        if state == StubState.DETACHED:
            return self._has_blinked_idle
        return state == StubState.BOOTED

    def filter_to_board(self, data: bytes) -> bytes:
        if data:
            self._earliest_suspend_time = time.monotonic() + SUSPEND_DELAY_SECONDS
        if data and (emulator := self._emulator):
            if self._is_suspended:
                self._is_suspended = False
                emulator.set_suspended(False)
            self._has_blinked_idle &= emulator.stub_state == StubState.DETACHED
        return data

    def on_led_change(self, is_lit: bool) -> None:
        self.is_lit = is_lit
        if not (emulator := self._emulator):
            return
        state = emulator.stub_state
        if state == StubState.BOOTED and not is_lit:  # so the stub is in its idle loop
            if time.monotonic() >= self._earliest_suspend_time:
                self._is_suspended = True
                emulator.set_suspended(True)
        if state == StubState.DETACHED:
            self._match_idle_blink()
        self._change_count += state.is_resumed

    def _match_idle_blink(self) -> None:
        now = time.monotonic()
        self._intervals.append(round((now - self._change_time) / SLOT_SECONDS))
        self._change_time = now
        self._has_blinked_idle |= list(self._intervals) == IDLE_BLINK_SLOTS
