"""Makes a student's copy of a lab. The copy holds no path of this installation."""

import os
import re
import stat
from pathlib import Path
from urllib.parse import unquote

from pistub.errors import UserError

# Also an editor's backups of the key, and the Git history that contains it.
ANSWER_KEY_NAME = re.compile(r"[.#]?answers(\.md.*)?|\.git", re.IGNORECASE)
RELATIVE_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s:#]+)(#[^()\s]*)?\)")
OPEN_COMMAND = re.compile(r"`(make lab N=|pistub lab )(\d+)`")
COMMON_INCLUDE = re.compile(rb"(?m)^(?=include[ \t]+\.\./common/)")
PLAIN_MAKE_GUARD = b"""\
ifeq ($(PISTUB_COMMON)$(wildcard ../common/lab.mk),)
$(error Run `pistub lab .` to build and open this lab, or `pistub grade .` to check it)
endif
"""


def copy_student_files(source: Path, destination: Path) -> None:
    """Writes nothing unless every file of `source` is readable and is new there."""
    if destination.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{destination} is inside the lab. Copy it elsewhere.")
    contents = {name: (source / name).read_bytes() for name in _list_files(source)}
    _check_destination(destination, list(contents))
    for name, data in contents.items():
        if name.suffix.lower() == ".md":
            text = data.decode(errors="surrogateescape")
            text = _adapt_page(text, source, name, list(contents))
            data = text.encode(errors="surrogateescape")
        elif name == Path("Makefile") and b"PISTUB_COMMON" not in data:
            data = COMMON_INCLUDE.sub(PLAIN_MAKE_GUARD, data, count=1)
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        with open(destination / name, "xb") as file:  # does not copy the mode
            file.write(data)
            if (source / name).stat().st_mode & stat.S_IXUSR:
                os.chmod(file.name, os.stat(file.name).st_mode | stat.S_IXUSR)


def _list_files(source: Path) -> list[Path]:
    """Returns the paths of the files to copy, relative to `source`."""
    paths = []
    for parent, directory_names, file_names in os.walk(source, followlinks=True):
        for names in directory_names, file_names:
            names[:] = [name for name in names if not ANSWER_KEY_NAME.fullmatch(name)]
        paths += [Path(parent, name) for name in file_names]
    return [path.relative_to(source) for path in paths if path.is_file()]


def _check_destination(destination: Path, names: list[Path]) -> None:
    """Allows hidden files, such as a new repository's, that the lab does not have."""
    if not destination.exists():
        return
    if not destination.is_dir() or any(
        not path.name.startswith(".") or Path(path.name) in names
        for path in destination.iterdir()
    ):
        raise UserError(f"{destination} exists already. Name a new or empty directory.")


def _adapt_page(text: str, source: Path, page: Path, copied_names: list[Path]) -> str:
    """Rewrites the links and commands of `page` that would lead out of the copy."""

    def adapt_link(link: re.Match[str]) -> str:
        target = Path(os.path.normpath(page.parent / unquote(link[2])))
        is_copied = any(name.is_relative_to(target) for name in copied_names)
        return link[0] if is_copied or not (source / target).exists() else link[1]

    def adapt_command(command: re.Match[str]) -> str:
        is_this_lab = source.name.startswith(f"{command[2]}-")
        return "`pistub lab .`" if is_this_lab else command[0]

    return OPEN_COMMAND.sub(adapt_command, RELATIVE_LINK.sub(adapt_link, text))
