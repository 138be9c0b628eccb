"""A real gdb-multiarch, driven through its command line as a user drives it."""

import re
import signal
from pathlib import Path

from harness import TIMEOUT_SECONDS, build, wait_until
from harness.process import InteractiveProcess
from pistub import ROOT
from pistub.rsp.stub_info import parse_stub_info

PROMPT = "<<gdb>>"
RESUME_PACKET = re.compile(rb"(\$|\xfb[A-Z](&[^&]*&)*)(vCont;[cCr][^#]*|b?c)#")
COMPLETION_HOOK = Path(__file__).with_name("completion.gdb")
COMPLETION_MARKER = "<<completed>>"
# GDB prints this for an exception in an event handler or unwinder, and continues.
PYTHON_EXCEPTION = "Python Exception <"
# GDB's message for a stop at either end of the execution log: up to GDB 15, and after.
HISTORY_END = re.compile("No more reverse-execution history|end of recorded history")


class GdbCommandError(AssertionError):
    """A command raised a GDB error that the test did not expect."""


def make_gdb_command(elf, helper, *settings):
    command = ["gdb-multiarch", "-nx", "-q", "-ix", COMPLETION_HOOK]
    command += [f"-iex=set {setting}" for setting in ("confirm off", *settings)]
    if helper:
        command += ["-x", ROOT / "host" / "gdbinit.py"]
    return [*command, elf] if elf else command


def wrap_command(command):
    """Returns the input line that runs command, then COMPLETION_HOOK unless it fails.

    The setting is given its default value. Without `server`, GDB 13 skips the hook
    of a command that does not repeat. Annotations would also mark errors, but they
    suppress source lines and appear in the output that the helper captures.
    """
    return f"server maintenance with dwarf always-disassemble off -- {command}\n"


class Gdb(InteractiveProcess):
    def __init__(self, elf=None, helper=False, cache_directory=build.OUTPUT / "cache"):
        command = make_gdb_command(
            elf, helper, f"prompt {PROMPT}", "width 0", "height 0"
        )
        super().__init__(command, {"XDG_CACHE_HOME": str(cache_directory)})
        self.pi = None
        self.helper = helper
        self.load_command = "rpi load" if helper else "load"
        self._command = None
        self._output_index = 0  # where the output of _command starts in transcript
        self.greeting = self.expect(PROMPT).removesuffix(PROMPT)

    def connect(self, pi, target="remote"):
        """Connects to the stub on pi's serial port, and returns what GDB printed."""
        self.pi = pi
        if self.helper:
            output = self.run(f"rpi connect {pi.port}")
        else:
            output = self.run("set serial baud 115200", f"target {target} {pi.port}")
        self.evaluate_integer("$pc")
        return output

    def connect_oracle(self, pi):
        """Connects to QEMU's own server, and runs up to the image's first byte."""
        self.pi = pi
        # The socket exists a moment before QEMU listens on it.
        connect = f"target remote {pi.oracle_socket}"
        wait_until(lambda: self.try_run(connect)[0], connect)
        self.run(f"tbreak *{pi.board.load_address:#x}", "continue")

    def run(self, *commands, timeout=TIMEOUT_SECONDS):
        """Runs each command, and returns all that they printed. An error raises."""
        output = ""
        for command in commands:
            self.start(command)
            output += self.wait(timeout)
        return output

    def run_expecting_error(self, command):
        """Runs a command that must raise a GDB error, and returns its output."""
        self.start(command)
        return self.wait_expecting_error()

    def try_run(self, command):
        """Runs a command that may fail. Returns (succeeded, output)."""
        self.start(command)
        return self._wait_for_result(TIMEOUT_SECONDS)

    def evaluate_integer(self, expression):
        """Returns an integer, address or register as an unsigned number."""
        output = self.run(f"output/x {expression}")
        assert re.fullmatch(r"0x[0-9a-f]+\s*", output), f"{expression}: {output}"
        return int(output, 16)

    def evaluate_integers(self, *expressions):
        return tuple(map(self.evaluate_integer, expressions))

    def format_value(self, expression):
        """Returns any value as `print` shows it."""
        return self.run(f"output {expression}").strip()

    def read_stub_info(self):
        output = self.run("maintenance packet qpistub")
        return parse_stub_info(re.search(r'received: "(.*)"', output)[1].encode())

    def assert_sections_match(self, options=""):
        """Runs `compare-sections`, which reports a mismatch without an error."""
        output = self.run(f"compare-sections {options}")
        results = re.findall(r"(?m)^Section .*: (.*)", output)
        assert set(results) == {"matched."}, output

    def start(self, command):
        """Enters a command without waiting for it. wait() returns its output."""
        self.type(wrap_command(command), shown_as=command + "\n")
        self._command, self._output_index = command, len(self.transcript)

    def resume(self, command="continue"):
        """Starts a command, and returns once GDB has sent a packet that resumes."""
        sent = self.pi.capture.sent
        since = len(sent)
        self.start(command)
        wait_until(lambda: RESUME_PACKET.search(bytes(sent[since:])), command)

    def interrupt(self):
        """Presses Ctrl-C, and returns what was printed up to the prompt."""
        self.process.send_signal(signal.SIGINT)
        return self.wait()

    def wait(self, timeout=TIMEOUT_SECONDS):
        """Waits for the started command, and returns its output. An error raises."""
        succeeded, output = self._wait_for_result(timeout)
        if not succeeded:
            raise GdbCommandError(f"`{self._command}` failed: {output}")
        return output

    def wait_expecting_error(self):
        """As wait(), for a command that must raise a GDB error."""
        succeeded, output = self._wait_for_result(TIMEOUT_SECONDS)
        assert not succeeded, f"`{self._command}` raised no error: {output}"
        return output

    def _wait_for_result(self, timeout):
        output = self.expect(PROMPT, timeout).removesuffix(PROMPT)
        # expect() may already have consumed a part of the command's output.
        whole_output = self.transcript[self._output_index :]
        if PYTHON_EXCEPTION in whole_output:
            raise GdbCommandError(f"`{self._command}` printed: {whole_output}")
        return COMPLETION_MARKER in whole_output, output.replace(COMPLETION_MARKER, "")
