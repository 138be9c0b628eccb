"""Lets file names that are not valid in the locale's encoding pass through GDB's API.

GDB converts every string with the "strict" error handler, and offers no bytes API: not
for a command's argument or output, nor for the name of an ELF or a source file.
"""

import codecs
import os
import sys

import gdb

PACKAGES = ("pistub", "gdb")


def enable_surrogate_escapes() -> None:
    """Makes such a byte a surrogate escape, as in os.fsdecode, for PACKAGES only."""
    codecs.register_error("strict", _handle_encoding_error)
    if codecs.lookup(gdb.host_charset()).name == "ascii":
        gdb.execute("set host-charset UTF-8")  # as Python does under LANG=C


def encode_path(path: str) -> str:
    """gdb.execute uses UTF-8, whatever the file system's encoding is."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def decode_path(text: str) -> str:
    """The inverse of encode_path, for a path in a command's output."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape"))


def _handle_encoding_error(error: UnicodeError) -> tuple[str | bytes, int]:
    caller = sys._getframe().f_back  # None if GDB is converting a command's argument
    if caller and caller.f_globals.get("__name__", "").split(".")[0] not in PACKAGES:
        raise error
    return codecs.lookup_error("surrogateescape")(error)
