"""The entry point of the `pistub` command, and the list of its subcommands."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # The launcher runs this directory, which must be imported from its parent.
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from pistub import IN_CHECKOUT
    from pistub.cli import debug, doctor, emulate, grade, lab, new, run, sdcard
    from pistub.cli.main import main
    from pistub.devtools import fresh, install, lint, runner

    modules = [debug, run, emulate, lab, grade, new, sdcard, doctor]
    if IN_CHECKOUT:
        modules += [install, runner, lint, fresh]
    sys.exit(main(modules))
