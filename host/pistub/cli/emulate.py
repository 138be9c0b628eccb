"""`pistub emulate`: runs an emulated board for any debugger to connect to."""

import os
import queue
import select
import signal
from contextlib import ExitStack
from pathlib import Path

from pistub.boards import DEFAULT_BOARD
from pistub.cli import options
from pistub.cli.debug import prepare_emulation
from pistub.cli.streams import open_closed_streams
from pistub.emulator.console import Console
from pistub.emulator.idle_observer import IdleObserver
from pistub.emulator.port_link import link_port
from pistub.emulator.qemu import Emulator

POWER_CYCLE_SIGNAL = signal.SIGUSR1
EXIT_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
POWER_CYCLE_LINE = "r"
KEY_HELP = f"Type {POWER_CYCLE_LINE} and Enter to power-cycle, or Ctrl-C to quit."
GREETING = """\
Emulating a {model}, with its serial port on {port}
{link_line}
  GDB:     target remote {port}
  LLDB:    process connect --plugin gdb-remote serial://{port}?baud=115200
  pistub:  pistub debug --port {port}

{key_help}
A script can power-cycle with: kill -USR1 {pid}"""


def add_commands(subparsers: options.Subparsers) -> None:
    parser = options.add_command(subparsers, "emulate", run_emulate)
    options.add_board(parser, DEFAULT_BOARD.name)
    parser.add_argument(
        "--link",
        metavar="PATH",
        type=options.parse_path,
        help="keep a symbolic link to the port at PATH, for a launch.json or a script",
    )


def run_emulate(arguments: options.Arguments) -> None:
    """Start an emulated board, for any debugger to connect to."""
    open_closed_streams()
    board = arguments.board or DEFAULT_BOARD
    image = prepare_emulation(board)
    observer = QueueingObserver()
    with ExitStack() as stack:
        signal_fd = _open_signal_pipe()
        emulator = stack.enter_context(Emulator(board, image, observer))
        emulator.wait_for_output()
        observer.attach(emulator)
        if arguments.link:
            link = link_port(arguments.link, emulator.port, emulator.master_fd)
            stack.enter_context(link)
        console = Console()
        stack.callback(console.clear_status)
        console.print_message(_format_greeting(emulator, arguments.link))
        while _handle_events(emulator, observer, console, signal_fd):
            pass


class QueueingObserver(IdleObserver):
    """Leaves the printing to the main thread."""

    def __init__(self) -> None:
        super().__init__()
        self.messages = queue.SimpleQueue[str]()

    def on_missing_device(self, message: str) -> None:
        self.messages.put(message)


def _open_signal_pipe() -> int:
    """Returns a descriptor that yields the number of each signal as one byte."""
    read_fd, write_fd = os.pipe()
    os.set_blocking(write_fd, False)
    signal.set_wakeup_fd(write_fd)
    for number in (POWER_CYCLE_SIGNAL, *EXIT_SIGNALS):
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):
            signal.signal(number, lambda *_: None)  # but nohup stays in effect
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    return read_fd


def _format_greeting(emulator: Emulator, link: Path | None) -> str:
    return GREETING.format(
        model=emulator.board.model,
        port=emulator.port,
        link_line=f"A link to it is at {link}\n" if link else "",
        key_help=KEY_HELP,
        pid=os.getpid(),
    )


def _handle_events(
    emulator: Emulator, observer: QueueingObserver, console: Console, signal_fd: int
) -> bool:
    """Updates the console, and handles one signal or line. Returns False to quit."""
    emulator.check_running()
    while not observer.messages.empty():
        console.print_message(observer.messages.get())
    change_count = observer.pop_change_count()
    if observer.is_idle:
        console.show_status("Waiting for a debugger", 0)
    else:
        console.show_status("LED on" if observer.is_lit else "LED off", change_count)

    read_fds = [signal_fd, *console.get_input_fds()]
    readable, _, _ = select.select(read_fds, [], [], console.get_update_seconds())
    if signal_fd in readable:
        if os.read(signal_fd, 1)[0] != POWER_CYCLE_SIGNAL:
            return False
        _power_cycle(emulator, observer, console)
    elif readable:
        if (line := console.read_line()) is None:
            return False
        if line.strip().lower() == POWER_CYCLE_LINE:
            _power_cycle(emulator, observer, console)
        elif line:
            console.print_message(KEY_HELP)
    return True


def _power_cycle(emulator: Emulator, observer: IdleObserver, console: Console) -> None:
    observer.attach(None)  # so that it does not suspend a QEMU that is exiting
    emulator.power_cycle()
    emulator.wait_for_output()
    observer.attach(emulator)
    console.print_message("The board has been power-cycled.")
