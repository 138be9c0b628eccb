"""How a program of ours is built: the LED kernel, a lab or a `pistub new` project."""

import fcntl
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

LOCK_FILE_NAME = ".lock"
RECORD_FILE_NAME = ".recipe.json"
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Recipe:
    source_directory: Path
    output_directory: Path
    arguments: tuple[str, ...] = ()  # for make: variables, options and targets

    @property
    def command(self) -> list[str]:
        return ["make", "-s", "-C", str(self.source_directory), *self.arguments]

    def build(self) -> None:
        """Records the recipe and runs make, once no other pistub is building there."""
        self.output_directory.mkdir(parents=True, exist_ok=True)
        with open(self.output_directory / LOCK_FILE_NAME, "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            record = [str(self.source_directory.absolute()), *self.arguments]
            with suppress(OSError):  # `rpi load` then only warns of a newer source
                record_path = self.output_directory / RECORD_FILE_NAME
                record_path.unlink(missing_ok=True)
                record_path.write_text(json.dumps(record))
            subprocess.run(
                self.command,
                env=_make_environment(),
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                check=True,
            )

    def rebuild(self) -> "subprocess.CompletedProcess[bytes]":
        """Runs make and captures its output. KeyboardInterrupt ends its process group.

        It creates no file of its own, since output_directory may be the user's.
        """
        with ExitStack() as stack:
            with suppress(OSError):
                lock_path = self.output_directory / LOCK_FILE_NAME
                fcntl.flock(stack.enter_context(open(lock_path, "r+")), fcntl.LOCK_EX)
            process = subprocess.Popen(
                self.command,
                env=_make_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                output = _wait_for_output(process)
            except KeyboardInterrupt:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
                process.communicate()
                raise
        return subprocess.CompletedProcess(self.command, process.returncode, output)


def read_recorded_recipe(output_directory: Path) -> Recipe | None:
    """Returns what `build` recorded. The caller must trust output_directory."""
    with suppress(OSError, ValueError, RecursionError):
        record = json.loads((output_directory / RECORD_FILE_NAME).read_bytes())
        if isinstance(record, list) and all(isinstance(each, str) for each in record):
            source_directory, *arguments = record
            if os.path.isdir(source_directory):
                return Recipe(Path(source_directory), output_directory, (*arguments,))
    return None


def _make_environment() -> dict[str, str]:
    return os.environ | {"MAKEFLAGS": ""}  # not those of a parent make


def _wait_for_output(process: "subprocess.Popen[bytes]") -> bytes:
    """Polls, since in GDB another thread may receive the SIGINT."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=POLL_SECONDS)[0]
