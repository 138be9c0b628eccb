"""Runs a command with resource limits, and with access only to the given files.

As a script: sandbox.py WRITABLE_DIRECTORY READABLE_PATH... -- COMMAND...
Linux's Landlock restricts the access, and needs no privileges. See landlock(7).
"""

import ctypes
import os
import resource
import signal
import struct
import sys

MAX_CPU_SECONDS = 5  # for each process; unlike elapsed time, independent of host load
MAX_MEMORY_SIZE = 512 << 20
MAX_FILE_SIZE = 4 << 20

# These system calls have the same numbers on every architecture but Alpha and MIPS.
SYS_LANDLOCK_CREATE_RULESET, SYS_LANDLOCK_ADD_RULE = 444, 445
SYS_LANDLOCK_RESTRICT_SELF = 446
LANDLOCK_CREATE_RULESET_VERSION = 1
LANDLOCK_RULE_PATH_BENEATH = 1
ACCESS_EXECUTE, ACCESS_WRITE_FILE, ACCESS_READ_FILE, ACCESS_READ_DIR = 1, 2, 4, 8
ACCESS_ALL = (1 << 13) - 1  # the rights of Landlock's first version
PR_SET_NO_NEW_PRIVS = 38

libc = ctypes.CDLL(None, use_errno=True)


def is_landlock_available() -> bool:
    if sys.platform != "linux":
        return False
    try:
        _call_kernel(SYS_LANDLOCK_CREATE_RULESET, 0, 0, LANDLOCK_CREATE_RULESET_VERSION)
    except OSError:
        return False
    return True


def _call_kernel(*arguments: int | bytes) -> int:
    words = [ctypes.c_long(x) if isinstance(x, int) else x for x in arguments]
    if (result := libc.syscall(*words)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def _restrict_files(writable_directory: str, readable_paths: list[str]) -> None:
    rights = dict.fromkeys(readable_paths, ACCESS_EXECUTE | ACCESS_READ_FILE)
    rights[os.devnull] = ACCESS_READ_FILE | ACCESS_WRITE_FILE
    # For make's wildcards. No source file can list a directory.
    rights["/"] = ACCESS_READ_DIR
    rights[writable_directory] = ACCESS_ALL
    attributes = struct.pack("=Q", ACCESS_ALL)
    ruleset = _call_kernel(SYS_LANDLOCK_CREATE_RULESET, attributes, len(attributes), 0)
    for path, mask in rights.items():
        descriptor = os.open(path, os.O_PATH)
        rule = struct.pack("=Qi", mask, descriptor)
        _call_kernel(
            SYS_LANDLOCK_ADD_RULE, ruleset, LANDLOCK_RULE_PATH_BENEATH, rule, 0
        )
        os.close(descriptor)
    libc.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call_kernel(SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)


def _lower_limit(kind: int, soft_limit: int, hard_limit: int) -> None:
    current_limit = resource.getrlimit(kind)[1]
    if current_limit == resource.RLIM_INFINITY or hard_limit <= current_limit:
        resource.setrlimit(kind, (soft_limit, hard_limit))


def main(arguments: list[str]) -> None:
    separator_index = arguments.index("--")
    writable_directory, *readable_paths = arguments[:separator_index]
    command = arguments[separator_index + 1 :]
    if is_landlock_available():
        _restrict_files(writable_directory, readable_paths)
    _lower_limit(resource.RLIMIT_CPU, MAX_CPU_SECONDS, MAX_CPU_SECONDS + 1)
    _lower_limit(resource.RLIMIT_AS, MAX_MEMORY_SIZE, MAX_MEMORY_SIZE)
    _lower_limit(resource.RLIMIT_FSIZE, MAX_FILE_SIZE, MAX_FILE_SIZE)
    _lower_limit(resource.RLIMIT_CORE, 0, 0)
    for number in (signal.SIGXFSZ, signal.SIGPIPE):  # Python ignores these
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
