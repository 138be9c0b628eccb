"""Why a program that was resumed is no longer running."""

from dataclasses import dataclass
from enum import Enum, auto


class StopKind(Enum):
    BREAKPOINT = auto()  # one from Session.set_breakpoint
    EXIT = auto()  # by semihosting; the stub has then restarted the program
    ABORT = auto()  # a semihosting exit that reports a failure, as abort() does
    TRAP = auto()  # pistub_break(), or a stop of the stub's own, such as the checker's
    FAULT = auto()
    TIMEOUT = auto()
    INTERRUPTED = auto()  # because should_stop returned True
    REBOOT = auto()  # the board now holds the program on its card
    LOST = auto()  # the port failed, or the stub does not respond


@dataclass(frozen=True)
class Stop:
    kind: StopKind
    pc: int | None = None  # None after EXIT, REBOOT and LOST
    core: int = 0  # that stopped; its registers are the ones that Session accesses
    signal: int = 0  # of FAULT: GDB's number, or 0 if the stub gives none
    exit_status: int = 0  # of EXIT: 0 to 255
    cause: str = ""  # of FAULT, in the stub's words, and of LOST
    notices: str = ""  # the end of the stub's own text since the resume
