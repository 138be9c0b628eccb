"""Reads the stopped program, and writes styled text, through GDB's Python API."""

from pistub.views.gdb_api.encoding import enable_surrogate_escapes

enable_surrogate_escapes()
