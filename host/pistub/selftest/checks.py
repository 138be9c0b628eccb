"""The self-test's checks. Each returns what it observed, or raises UserError."""

import random
import time

from pistub.client.baud import BAUD_RATES, RATE_EXPIRED_SECONDS, make_baud_request
from pistub.client.serial_port import DEFAULT_BAUD_RATE
from pistub.errors import UserError
from pistub.rsp.packets import OK
from pistub.selftest.target import BLOCK_SIZE, Target

SOFTWARE_BREAKPOINT, HARDWARE_BREAKPOINT, WRITE_WATCHPOINT = 0, 1, 2  # Z packet types
REPEAT_COUNT = 4
MIN_STEPPING_SLOWDOWN = 30  # a hardware watchpoint slows the program far less
MIN_MEASURABLE_MICROSECONDS = 10


def check_full_speed_packets(target: Target) -> str:
    if count := _count_retransmissions(target):
        raise UserError(f"{count} packets were retransmitted")
    return f"{REPEAT_COUNT * BLOCK_SIZE} bytes each way, no retransmission"


def check_baud_rates(target: Target) -> str:
    if target.is_on_network:
        return "not tried: a network port has no baud rate"
    rates_by_result: dict[str, list[str]] = {}
    for rate in sorted(BAUD_RATES):
        rates_by_result.setdefault(_try_baud_rate(target, rate), []).append(str(rate))
    return "; ".join(
        f"{', '.join(rates)}: {result}" for result, rates in rates_by_result.items()
    )


def check_single_interrupt(target: Target) -> str:
    target.run_two_iterations()
    return "stops the program"


def check_cached_breakpoint(target: Target) -> str:
    for _ in range(REPEAT_COUNT):
        target.run_to_breakpoint(SOFTWARE_BREAKPOINT, "return_one")
        target.run_two_iterations()
    return f"hit while inserted and not after removal, {REPEAT_COUNT} times"


def check_cached_writes(target: Target) -> str:
    target.run_two_iterations()
    target.write_memory("return_one", target.read_memory("return_two", 4))
    target.write_memory("input", (40).to_bytes(4, "little"))
    target.run_two_iterations()
    if (output := target.read_word("output")) != 42:
        raise UserError(f"the program computed {output}, not 42")
    return "the program used both"


def check_hardware_breakpoints(target: Target) -> str:
    target.run_two_iterations()
    baseline = target.read_word("min_microseconds")
    watched = min(_time_watched_iteration(target) for _ in range(REPEAT_COUNT))
    threshold = MIN_STEPPING_SLOWDOWN * max(baseline, MIN_MEASURABLE_MICROSECONDS)
    method = "by stepping" if watched > threshold else "at full speed"
    return f"hbreak and watch work, {method}: a loop of {baseline} us took {watched} us"


def _time_watched_iteration(target: Target) -> int:
    target.run_to_breakpoint(HARDWARE_BREAKPOINT, "return_one")
    reply = target.run_to_breakpoint(WRITE_WATCHPOINT, "watched")
    if b"watch:" not in reply:
        raise UserError(f"the stop reply {reply!r} names no watchpoint")
    return target.read_word("microseconds")


def _try_baud_rate(target: Target, rate: int) -> str:
    port = target.connection.port
    if target.connection.send_request(make_baud_request(rate)) != OK:
        return "beyond the UART's clock"
    try:
        port.baudrate = rate
    except (ValueError, OSError):
        port.baudrate = DEFAULT_BAUD_RATE
        time.sleep(RATE_EXPIRED_SECONDS)
        return "beyond the adapter"
    count = _count_retransmissions(target)
    if port.baudrate != rate:
        return "falls back"
    target.send_checked(make_baud_request(DEFAULT_BAUD_RATE))
    port.baudrate = DEFAULT_BAUD_RATE
    return f"needs {count} retransmissions" if count else "works"


def _count_retransmissions(target: Target) -> int:
    """Writes random blocks and reads them back."""
    first_count = target.connection.frame_count
    for seed in range(REPEAT_COUNT):
        data = random.Random(seed).randbytes(BLOCK_SIZE)
        target.write_memory("buffer", data)
        if target.read_memory("buffer", BLOCK_SIZE) != data:
            raise UserError(f"block {seed} read back differently")
    return target.connection.frame_count - first_count - 2 * REPEAT_COUNT


CHECKS = {
    "Packets at full speed": check_full_speed_packets,
    "Higher baud rates": check_baud_rates,
    "A single Ctrl-C, with IRQs masked": check_single_interrupt,
    "A breakpoint with the caches on": check_cached_breakpoint,
    "Code and data written with the caches on": check_cached_writes,
    "Hardware breakpoints and watchpoints": check_hardware_breakpoints,
}
