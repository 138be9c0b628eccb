"""Adds the `rpi` commands to GDB: `source host/gdbinit.py`."""

import os
import sys


def _load_pistub() -> None:
    directory = os.path.dirname(os.path.realpath(os.path.expanduser(__file__)))
    if directory not in sys.path:
        sys.path.insert(0, directory)
    # Importing a module registers its commands, once however often this is sourced.
    from pistub.commands import connect, input, load, power_cycle  # noqa: F401
    from pistub.commands import check, explain, layout, simulate, views  # noqa: F401
    from pistub.commands import backtrace, core_file, devices, mmu, tasks  # noqa: F401
    from pistub.commands import conditions, profile, sample, trace  # noqa: F401
    from pistub.commands import halt_loop  # noqa: F401


_load_pistub()
