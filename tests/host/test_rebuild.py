"""`rpi load` and `run` rebuild a program of ours, and warn of any other stale one."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from harness import TIMEOUT_SECONDS, build
from harness.debugger import Gdb, make_gdb_command
from pistub import ROOT
from pistub.boards import BOARDS
from pistub.client.program_origin import find_recipe
from pistub.course import project
from pistub.course.lab import find_lab
from pistub.recipes import RECORD_FILE_NAME, Recipe

SOURCE = """\
int total = 10, step = 1;
int add(int left)
{
    return left + step;
}
int main(void)
{
    for (;;)
        total = add(total);
}
"""
PREFIX = "int padding[9] = {1}; int get_padding(int i) { return padding[i]; } "


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def load(boot, cleanup, cache):
    def load(elf):
        gdb = cleanup(Gdb(elf, helper=True, cache_directory=cache))
        gdb.connect(boot())
        assert "warning" not in gdb.run("rpi load")
        return gdb

    return load


def create_project(directory, board):
    build.run_command(ROOT / "pistub", "new", directory, "--board", board.name)
    (directory / "main.c").write_text(SOURCE)
    build.run_command("make", "-C", directory)
    return directory / "kernel.elf"


def write_newer(path, text, elf):
    """The file system's clock may not have advanced since elf was linked."""
    path.write_text(text)
    mtime = max(path.stat().st_mtime_ns, elf.stat().st_mtime_ns + 1)
    os.utime(path, ns=(mtime, mtime))


@pytest.mark.boards("pi1")
def test_project_is_rebuilt_and_the_session_is_kept(board, load, tmp_path):
    elf = create_project(tmp_path / "my project", board)
    source, gdb = elf.with_name("main.c"), load(elf)
    gdb.run("break add if left == 12", "continue", "list add", "watch left")
    gdb.run("display/x total", "display left", "break *main", "watch total")
    gdb.run("display step", "disable display 3")

    for text, message in {"int x = ;": "main.c:1:9: error", "": "`main'"}.items():
        write_newer(source, text, elf)
        output = gdb.run_expecting_error("rpi load")
        assert message in output and "Nothing was loaded" in output
        assert message in gdb.run_expecting_error("run")
    assert gdb.evaluate_integer("left") == 12
    gdb.assert_sections_match("-r")

    write_newer(source, PREFIX + SOURCE.replace("1;", "2; static int unused;"), elf)
    assert "[-Wunused-variable]" in gdb.run("rpi load")
    assert re.search(r"y +/x total\n.* n +step", gdb.run("info display"))
    assert "step = 2" in gdb.run("list main.c:1,1")
    assert "/x total = 0xa" in gdb.run("continue")
    assert gdb.evaluate_integer("$pc") == build.get_symbol_address(elf, "main")
    assert "Old value = 10\nNew value = 12" in gdb.run("continue")
    output = gdb.run("continue")
    assert "Breakpoint 1, add (left=12)" in output and output.count(": left = 12") == 1

    write_newer(source, SOURCE.replace("1;", "7;"), elf)
    assert gdb.run("echo", "echo").count("main.c is newer than kernel.elf") == 1
    gdb.run("delete", "start")
    assert gdb.evaluate_integer("step") == 7


@pytest.mark.extended
@pytest.mark.boards("pi1", "pi3")
def test_load_abandons_an_unfinished_call(board, load, tmp_path):
    gdb = load(create_project(tmp_path / "project", board))
    gdb.run("break add", "continue")
    for command in ("rpi load", "load", "monitor reset"):
        assert "will be abandoned" in gdb.run_expecting_error("print add(1)")
        gdb.run(command)
        assert "call dummy" not in gdb.run("maintenance info breakpoints")
        assert "add (left=10)" in gdb.run("continue")


@pytest.mark.boards("pi1")
def test_lab_is_rebuilt_from_its_record(board, load, cache, tmp_path):
    for name in ("boards", "labs/common", "labs/3-calls"):
        shutil.copytree(ROOT / name, tmp_path / name)
    lab, elf = find_lab(str(tmp_path / "labs/3-calls")), cache / "pistub/3/lab.elf"
    lab.make_recipe(board, elf.parent).build()
    gdb, source = load(elf), lab.directory / "main.S"
    gdb.run("break *quadruple", "display/i $pc")
    assert "\n1:" in gdb.run("rpi load", "info display")  # GDB has kept its symbols
    write_newer(source, source.read_text().replace("#5", "#6\n    nop"), elf)
    output = gdb.run("rpi load", "continue")
    assert "Breakpoint 1, quadruple" in output and "x/i $pc" in output
    assert gdb.evaluate_integer("$r0") == 6


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_ctrl_c_ends_the_build(board, load, tmp_path):
    elf = create_project(tmp_path / "project", board)
    gdb, fifo_path = load(elf), tmp_path / "fifo"
    os.mkfifo(fifo_path)
    makefile = f"kernel.elf: Makefile\n\trm $@; cat {fifo_path}\n"
    write_newer(elf.with_name("Makefile"), makefile, elf)
    gdb.start("rpi load")
    with open(fifo_path, "wb", buffering=0) as fifo:  # once the build has opened it
        gdb.process.send_signal(signal.SIGINT)
        assert "Quit" in gdb.wait_expecting_error()
        with pytest.raises(BrokenPipeError):
            fifo.write(b"x")
    assert "main ()" in gdb.run("break main", "continue")
    assert elf.exists()


@pytest.mark.boards("pi1")
def test_foreign_elf_gets_a_warning_and_no_build(board, load, tmp_path):
    header, elf = tmp_path / "a, b.h", tmp_path / "kernel.elf"
    header.write_text(SOURCE)
    (tmp_path / "main.c").write_text('#include "a, b.h"\n')
    shutil.copy(build.compile_program(board, tmp_path / "main.c"), elf)
    (tmp_path / "pistub").mkdir()
    (tmp_path / "Makefile").write_text("$(shell touch marker)\n")
    (tmp_path / RECORD_FILE_NAME).write_text(f'["{tmp_path}"]')
    gdb = load(elf)
    write_newer(header, SOURCE, elf)
    for command in ("rpi load", "start"):
        assert f"{header} is newer than kernel.elf" in gdb.run(command)
    assert not (tmp_path / "marker").exists()


@pytest.mark.extended
@pytest.mark.boards("pi1")
def test_compiler_error_is_shown_under_mi(board, pi, tmp_path):
    elf = create_project(tmp_path / "project", board)
    write_newer(elf.with_name("main.c"), "int x = ;", elf)
    output = subprocess.run(
        [*make_gdb_command(elf, True), "--interpreter=mi"],
        input=f"rpi connect {pi.port}\nrpi load\n-exec-run\n",
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    ).stdout
    assert len(re.findall(r'(?m)^~"main.c:1:9: error', output)) == 2
    assert len(re.findall(r"(?m)^\^error.*Nothing was loaded", output)) == 2


def test_copied_project_is_built_only_by_the_generated_makefile(tmp_path):
    original = create_project(tmp_path / "original", BOARDS["pi2"])
    copy = shutil.copytree(original.parent, tmp_path / "copy") / "kernel.elf"
    makefile = copy.with_name("Makefile").read_text()
    version_1 = makefile.replace(project.ALIGNED_LIBRARY_PATH, "")
    copy.with_name("Makefile").write_text(version_1.replace(str(ROOT), "/opt/pistub"))
    copy.with_name("GNUmakefile").write_text("$(error The wrong makefile)\n")
    assert find_recipe(copy).rebuild().returncode == 0
    copy.with_name("GNUmakefile").rename(copy.with_name("a;b.c"))
    assert not find_recipe(copy)
    copy.with_name("a;b.c").unlink()
    extra_line = f"PISTUB ?= {project.ALIGNED_LIBRARY_PATH}$(info extra)"
    copy.with_name("Makefile").write_text(version_1.replace("PISTUB ?= ", extra_line))
    assert not find_recipe(copy)

    for elf in (original, copy):
        elf.with_name("Makefile").write_text(makefile.replace("-O0", "-O2"))
    assert find_recipe(original) and not find_recipe(copy)

    script = tmp_path / "find.py"
    script.write_text(
        "import pathlib, pistub.client.program_origin as origin\n"
        f"assert origin.find_recipe(pathlib.Path({str(copy)!r}))"
    )
    command = f"PISTUB=env PYTHONPATH={ROOT}/host {sys.executable} {script}"
    subprocess.run(["make", "-s", "debug", command], cwd=copy.parent, check=True)


def test_led_kernel_is_rebuilt_with_its_variables():
    elf = build.make_kernel(BOARDS["pi1"], wait=False).resolve()
    recipe, mtime = find_recipe(elf), elf.stat().st_mtime_ns
    assert {"WAIT=0", "BUILD=build/tests/no-wait"} < set(recipe.arguments)
    assert recipe.rebuild().returncode == 0 and elf.stat().st_mtime_ns == mtime


@pytest.mark.parametrize("record", ["[]", "{}", "[1]", "\xff", '["/missing"]'])
def test_corrupt_record_is_ignored_and_replaced(record, cache, tmp_path):
    (tmp_path / "Makefile").write_text("all:\n")
    recipe = Recipe(tmp_path, cache / "pistub" / "lab", ("all",))
    recipe.build()
    (recipe.output_directory / RECORD_FILE_NAME).write_text(record, "latin-1")
    assert not find_recipe(recipe.output_directory / "lab.elf")
    recipe.build()
    assert find_recipe(recipe.output_directory / "lab.elf") == recipe
