"""Reads and writes files of the cache. A failure only makes a later command slower."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from pistub.paths import get_cache_directory


def read_cache_file(path: Path) -> bytes:
    """Returns b"" unless `path` is a readable regular file."""
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""


def write_cache_file(path: Path, data: bytes) -> None:
    """Replaces whatever is at `path` atomically, since sessions share the cache."""
    with suppress(OSError):
        for parent in path.parents:
            if parent.is_relative_to(get_cache_directory()) and parent.is_file():
                parent.unlink()
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            remove_cache_file(path)
        with tempfile.TemporaryDirectory(dir=get_cache_directory()) as directory:
            Path(directory, path.name).write_bytes(data)
            os.replace(Path(directory, path.name), path)


def remove_cache_file(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)  # if it is a directory
    path.unlink(missing_ok=True)
