"""Parses the command line, runs the subcommand, and reports its errors."""

import argparse
import io
import subprocess
import sys
from types import ModuleType

from pistub import VERSION
from pistub.errors import UserError

EXIT_INTERRUPTED = 130


def main(modules: list[ModuleType]) -> int:
    """Calls add_commands() of each module to build the parser. Returns the status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file name need not be UTF-8
        sys.stdout.reconfigure(errors="surrogateescape")
    parser = argparse.ArgumentParser(
        prog="pistub", description="Debug a bare-metal Raspberry Pi with GDB."
    )
    parser.add_argument("--version", action="version", version=f"pistub {VERSION}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in modules:
        module.add_commands(subparsers)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except (UserError, OSError) as error:
        print(f"pistub: {error}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError as error:
        return error.returncode  # the child process has printed the cause
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return 0
