"""Serves semihosting's file calls, as GDB does (its manual, "File-I/O").

The stub has already rejected each path that is absolute or contains "..".
"""

import errno
import itertools
import os
import re
import struct
import time
from collections.abc import Callable
from pathlib import Path

import serial

from pistub.errors import UserError
from pistub.unattended.program_input import ProgramInput

INTERRUPTED_REPLY = b"F-1,4,C"  # EINTR: the call is repeated at the next resume
MAX_OPEN_FILE_COUNT = 256
FIRST_FILE_HANDLE = 3
BLOCK_SIZE = 1 << 16
# The protocol's values. Its error numbers up to EROFS are those of Linux.
OPEN_FLAGS = {
    0x1: os.O_WRONLY,
    0x2: os.O_RDWR,
    0x8: os.O_APPEND,
    0x200: os.O_CREAT,
    0x400: os.O_TRUNC,
}
ENAMETOOLONG, EUNKNOWN = 91, 9999
STAT_WITH_SIZE = struct.Struct(">28xQ28x")  # the stub reads only st_size
TIMEVAL = struct.Struct(">IQ")


class MemoryAccessError(UserError):
    """The stub cannot read or write an address."""


class FileIo:
    def __init__(
        self,
        read_memory: Callable[[int, int], bytes],
        write_memory: Callable[[int, bytes], None],
        program_input: ProgramInput,
    ) -> None:
        self.directory: Path | None = None  # with None, each path fails with EACCES
        self._read_memory, self._write_memory = read_memory, write_memory
        self._input = program_input
        self._descriptors: dict[int, int] = {}  # the host's, by the program's handle
        self._handlers: dict[bytes, Callable[..., int | None]] = {
            b"Fopen": self._open_file,
            b"Fclose": self._close_file,
            b"Fread": self._read_file,
            b"Fwrite": self._write_file,
            b"Flseek": self._seek_file,
            b"Ffstat": self._store_file_size,
            b"Funlink": self._remove_file,
            b"Frename": self._rename_file,
            b"Fgettimeofday": self._store_time,
        }

    def handle_call(self, call: bytes) -> bytes | None:
        """Returns the F packet, or None if the call must wait for input."""
        name, *fields = re.split(rb"[,/]", call)
        try:
            if name not in self._handlers:  # Fsystem
                raise _make_error(errno.EPERM)
            result = self._handlers[name](*(int(field, 16) for field in fields))
        except MemoryAccessError:
            return b"F-1,%x" % errno.EFAULT
        except OverflowError:
            return b"F-1,%x" % errno.EINVAL
        except serial.SerialException:
            raise
        except OSError as error:
            return b"F-1,%x" % _convert_error_number(error.errno or EUNKNOWN)
        return None if result is None else b"F%x" % result

    def close_files(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    def _open_file(self, address: int, size: int, flags: int, mode: int) -> int:
        path = self._read_path(address, size)
        if len(self._descriptors) >= MAX_OPEN_FILE_COUNT:
            raise _make_error(errno.EMFILE)
        host_flags = sum(value for bit, value in OPEN_FLAGS.items() if flags & bit)
        descriptor = os.open(path, host_flags, mode)
        handles = itertools.count(FIRST_FILE_HANDLE)
        handle = next(each for each in handles if each not in self._descriptors)
        self._descriptors[handle] = descriptor
        return handle

    def _close_file(self, handle: int) -> int:
        descriptor = self._get_descriptor(handle)
        del self._descriptors[handle]
        os.close(descriptor)
        return 0

    def _read_file(self, handle: int, address: int, size: int) -> int | None:
        if handle == 0:
            return self._read_input(address, size)
        descriptor, count = self._get_descriptor(handle), 0
        while data := os.read(descriptor, min(size - count, BLOCK_SIZE)):
            self._write_memory(address + count, data)
            count += len(data)
        return count

    def _read_input(self, address: int, size: int) -> int | None:
        if (data := self._input.read_for_semihosting(size)) is None:
            return None
        self._write_memory(address, data)
        return len(data)

    def _write_file(self, handle: int, address: int, size: int) -> int:
        descriptor, count = self._get_descriptor(handle), 0
        while count < size:
            data = self._read_memory(address + count, min(size - count, BLOCK_SIZE))
            count += os.write(descriptor, data)
        return count

    def _seek_file(self, handle: int, offset: int, whence: int) -> int:
        return os.lseek(self._get_descriptor(handle), offset, whence)

    def _store_file_size(self, handle: int, address: int) -> int:
        size = os.fstat(self._get_descriptor(handle)).st_size
        self._write_memory(address, STAT_WITH_SIZE.pack(size))
        return 0

    def _remove_file(self, address: int, size: int) -> int:
        os.unlink(self._read_path(address, size))
        return 0

    def _rename_file(self, old: int, old_size: int, new: int, new_size: int) -> int:
        os.rename(self._read_path(old, old_size), self._read_path(new, new_size))
        return 0

    def _store_time(self, address: int, timezone_address: int) -> int:
        seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
        self._write_memory(address, TIMEVAL.pack(seconds, microseconds))
        return 0

    def _get_descriptor(self, handle: int) -> int:
        if handle not in self._descriptors:
            raise _make_error(errno.EBADF)
        return self._descriptors[handle]

    def _read_path(self, address: int, size: int) -> bytes:
        """Returns a path that is a regular file, a directory, or does not exist."""
        if self.directory is None:
            raise _make_error(errno.EACCES)
        name = self._read_memory(address, size).split(b"\0")[0]
        if not name:
            raise _make_error(errno.ENOENT)
        path = os.path.join(os.fsencode(self.directory), name)
        if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            raise _make_error(errno.ENODEV)
        return path


def _make_error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _convert_error_number(number: int) -> int:
    if number == errno.ENAMETOOLONG:
        return ENAMETOOLONG
    return number if number <= errno.EROFS else EUNKNOWN
