"""Checks the references between files against the table in layers.toml."""

import graphlib
import re
import subprocess
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pistub import ROOT
from pistub.boards import Board
from pistub.devtools import references
from pistub.devtools.references import GDB_MODULE, Reference
from pistub.recipes import Recipe

OBJECT_BUILD_DIRECTORY = "build/no-lto"


@dataclass(frozen=True)
class LayerTable:
    rows: list[list[str]]
    exceptions: list[list[str]] = field(default_factory=list)
    portable: list[str] = field(default_factory=list)
    gdb_importers: list[str] = field(default_factory=list)

    def find_entry(self, file: str) -> tuple[int, str] | None:
        """Returns the index of the file's row, and its entry. Earlier rows win."""
        for row_index, row in enumerate(self.rows):
            for pattern in row:
                entry = Path(*Path(file).parts[: len(Path(pattern).parts)])
                if entry.match(pattern):
                    return row_index, str(entry)
        return None


def read_tables() -> dict[str, LayerTable]:
    tables = tomllib.loads((ROOT / "layers.toml").read_text())
    return {name: LayerTable(**table) for name, table in tables.items()}


def check_host() -> list[str]:
    """Returns a line for each violation."""
    imports = references.find_imports(ROOT, _list_files("host/**/*.py"))
    return find_violations(read_tables()["host"], list(imports), set())


def check_stub(board: Board) -> list[str]:
    """Builds the board's objects, and returns a line for each violation."""
    output_directory = ROOT / OBJECT_BUILD_DIRECTORY / board.name
    variables = [f"BOARD={board.name}", f"BUILD={OBJECT_BUILD_DIRECTORY}", "LTO="]
    Recipe(ROOT, output_directory, tuple(variables)).build()
    query = ["make", "-s", "--no-print-directory", *variables, "stub-sources"]
    objects = {
        source: output_directory / "stub.objects" / f"{source}.o"
        for source in subprocess.check_output(query, cwd=ROOT, text=True).split()
    }
    files = _list_files("stub/**/*.[chS]") + _list_files("uart/*.[ch]")
    port_text = "".join(path.read_text() for path in ROOT.glob("stub/port/*.h"))
    return find_violations(
        read_tables()["stub"],
        [
            *references.find_includes(ROOT, files),
            *references.find_symbol_references(objects),
        ],
        set(re.findall(r"\w+", re.sub("//.*", "", port_text))),
    )


def find_violations(
    table: LayerTable, found: list[Reference], port_symbols: set[str]
) -> list[str]:
    violations = [
        f"{_describe(reference)}: {reason}"
        for reference in found
        if (reason := _check_reference(table, reference, port_symbols))
    ]
    return [*dict.fromkeys(violations), *_find_cycles(found)]


def _list_files(pattern: str) -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in ROOT.glob(pattern))


def _describe(reference: Reference) -> str:
    symbol = f"{reference.symbol} in " if reference.symbol else ""
    return f"{reference.source} uses {symbol}{reference.target}"


def _is_inside(file: str, entries: list[str]) -> bool:
    return any(Path(file).is_relative_to(entry) for entry in entries)


def _check_reference(
    table: LayerTable, reference: Reference, port_symbols: set[str]
) -> str | None:
    if reference.target == GDB_MODULE:
        is_allowed = _is_inside(reference.source, table.gdb_importers)
        return None if is_allowed else f"only {table.gdb_importers} may import it"
    source = table.find_entry(reference.source)
    target = table.find_entry(reference.target)
    if not source or not target:
        return f"layers.toml lacks {reference.target if source else reference.source}"
    if source != target and [source[1], target[1]] not in table.exceptions:
        if source[0] <= target[0]:
            return f"{target[1]} is not in a lower layer than {source[1]}"
    if (
        _is_inside(reference.source, table.portable)
        and not _is_inside(reference.target, table.portable)
        and reference.symbol not in port_symbols
    ):
        return "portable code may use only what stub/port declares"
    return None


def _find_cycles(found: list[Reference]) -> Iterator[str]:
    """A header and the source file of the same name count as one file."""
    edges: dict[str, dict[str, Reference]] = {}
    for reference in found:
        source, target = (str(Path(file).with_suffix("")) for file in reference[:2])
        if source != target:
            edges.setdefault(source, {})[target] = reference
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
            return
        except graphlib.CycleError as error:
            nodes = error.args[1][::-1]
            cycle = [edges[a].pop(b) for a, b in zip(nodes, nodes[1:])]
            yield "cycle: " + "; ".join(map(_describe, cycle))
