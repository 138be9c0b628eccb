"""The helper works with file names in any encoding, in any locale."""

import os
import subprocess

import pytest

from harness import TIMEOUT_SECONDS, build
from harness.debugger import make_gdb_command

VIEWS = ("regs", "stack", "args", "explain", "mmu")


@pytest.mark.boards("pi1")
@pytest.mark.parametrize(
    "locale", ["C", pytest.param("C.UTF-8", marks=pytest.mark.extended)]
)
def test_names_need_not_be_utf_8(locale, board, pi, tmp_path):
    name = os.fsdecode("é".encode() + "é".encode("latin-1"))
    directory = tmp_path / name
    directory.mkdir()
    source, elf = directory / f"{name}.c", directory / f"{name}.elf"
    source.write_text("int main(void)\n{\n    for (;;);\n}\n")
    sources = [build.ROOT / "boot" / board.boot_source, source]
    flags = [*board.flags, "-g", "-nostdlib", "-Tlinker/program.ld"]
    build.run_command(board.compiler, *flags, *sources, "-o", elf)
    os.utime(elf, (1, 1))
    commands = [
        *(f"rpi connect {pi.port}", "rpi load", f"shell touch {elf}"),
        *(f"rpi load {elf}", "break main", "run", "backtrace"),
        *(f"rpi {view}" for view in VIEWS),
        *(f"rpi gcore {directory}/core", f"rpi load {source}"),
    ]
    result = subprocess.run(
        [*make_gdb_command(elf, True), "-batch", *(f"-ex={c}" for c in commands)],
        env=os.environ | {"LC_ALL": locale, "XDG_CACHE_HOME": str(directory)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=TIMEOUT_SECONDS,
    )
    output = os.fsdecode(result.stdout)
    assert "Python" not in output and "Undefined" not in output, output
    assert output.count(f"Loaded {name}.elf") == 2
    assert f"warning: {source}" in output or f"{source} are newer" in output
    assert "Breakpoint 1, main" in output and (directory / "core").exists()
    assert f"{source} is not a valid ELF" in output
