"""Finds which source file refers to which: by #include, symbol or import."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

INCLUDE_DIRECTORIES = ("stub", ".")
GDB_MODULE = "gdb"


class Reference(NamedTuple):
    """source and target are paths from the project's root, or GDB_MODULE."""

    source: str
    target: str
    symbol: str = ""  # empty for an #include or an import


def find_includes(root: Path, files: Iterable[str]) -> Iterator[Reference]:
    for file in files:
        for name in re.findall(r'(?m)^#include "(.*)"', (root / file).read_text()):
            for directory in (*INCLUDE_DIRECTORIES, str(Path(file).parent)):
                if (root / directory / name).exists():
                    yield Reference(file, str(Path(directory, name)))
                    break


def find_symbol_references(objects: dict[str, Path]) -> Iterator[Reference]:
    """objects maps each source file to its object file, compiled without LTO."""
    definitions, uses = {}, []
    for source, path in objects.items():
        with open(path, "rb") as file:
            for symbol in ELFFile(file).get_section_by_name(".symtab").iter_symbols():
                if symbol["st_shndx"] == "SHN_UNDEF":
                    uses.append((source, symbol.name))
                elif symbol["st_info"]["bind"] != "STB_LOCAL":
                    definitions[symbol.name] = source
    for source, name in uses:
        if name in definitions:
            yield Reference(source, definitions[name], name)


def find_imports(root: Path, files: Iterable[str]) -> Iterator[Reference]:
    """Includes imports inside functions. Every import in host/ is absolute."""
    modules = {".".join(Path(file).with_suffix("").parts[1:]): file for file in files}
    for file in modules.values():
        for node in ast.walk(ast.parse((root / file).read_text())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                package = getattr(node, "module", None)
                for alias in node.names:
                    name = f"{package}.{alias.name}" if package else alias.name
                    if name.partition(".")[0] == GDB_MODULE:
                        yield Reference(file, GDB_MODULE)
                    elif target := modules.get(name) or modules.get(package or ""):
                        yield Reference(file, target)
