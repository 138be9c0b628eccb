"""Drives an interactive program, such as GDB or LLDB, with pexpect."""

import io
import os
import re
import subprocess

import pexpect
from pexpect.fdpexpect import fdspawn

from harness.timeouts import TIMEOUT_SECONDS
from pistub import ROOT


class InteractiveProcess:
    """Runs `command` on pipes or, if use_terminal is set, on a pseudo-terminal."""

    def __init__(self, command, environment=None, use_terminal=False):
        if use_terminal:
            self._output_fd, child_output_fd = os.openpty()
            self._input_fd = os.dup(self._output_fd)
            child_input_fd = os.dup(child_output_fd)
        else:
            self._output_fd, child_output_fd = os.pipe()
            child_input_fd, self._input_fd = os.pipe()
        self.process = subprocess.Popen(
            command,
            cwd=ROOT,
            env=os.environ | (environment or {}),
            stdin=child_input_fd,
            stdout=child_output_fd,
            stderr=child_output_fd,
        )
        os.close(child_input_fd)
        os.close(child_output_fd)
        self._reader = fdspawn(
            self._output_fd, maxread=1 << 16, encoding="utf-8", codec_errors="replace"
        )
        self._reader.delayafterread = None
        self._reader.logfile_read = self._log = io.StringIO()

    @property
    def transcript(self):
        """All that was typed, and all output that expect() has read."""
        return self._log.getvalue()

    def type(self, text, shown_as=None):
        """Writes text to standard input. The transcript gets shown_as, if given."""
        self._log.write(shown_as or text)
        os.write(self._input_fd, text.encode())

    def expect(self, pattern, timeout=TIMEOUT_SECONDS):
        """Returns the output up to the end of a regular expression's first match."""
        patterns = [re.compile(pattern), pexpect.TIMEOUT, pexpect.EOF]
        outcome = patterns[self._reader.expect_list(patterns, timeout)]
        if outcome is pexpect.TIMEOUT:
            raise TimeoutError(f"no {pattern!r} after {self.transcript[-2000:]}")
        assert outcome is not pexpect.EOF, f"exited after {self.transcript[-2000:]}"
        return self._reader.before + self._reader.after

    def close(self):
        """Kills the process, so that it sends nothing more to the board."""
        self.process.kill()
        self.process.wait()
        if not self._reader.closed:
            self._reader.close()
            os.close(self._input_fd)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
