"""`rpi load` takes a raw image, such as kernel.img."""

import gzip
import os
import shutil

import pytest

from harness import build
from pistub.boards import BOARDS
from pistub.elf import ElfImage
from pistub.errors import UserError
from pistub.raw_image import MAX_RAW_IMAGE_SIZE


@pytest.mark.boards("pi1", "pi3", "pi4")
def test_raw_image_runs_with_no_symbols(board, debug, program, tmp_path):
    elf = program("helper/loop.c")
    image = shutil.copy(build.make_image(board, elf), tmp_path / "my KERNEL.IMG")
    main = build.get_symbol_address(elf, "main")
    gdb = debug(helper=True)
    gdb.run("break main", f"rpi load {image}")
    assert gdb.evaluate_integer("$pc") == board.load_address
    assert "No symbol" in gdb.run("info symbol $pc")
    gdb.run(f"break *{main}")
    for commands in (["continue"], ["run"], ["monitor reset", "continue"]):
        assert "Breakpoint 2, " in gdb.run(*commands)
        assert gdb.evaluate_integer("$pc") == main
    gdb.resume()
    assert "SIGINT" in gdb.interrupt()

    kernel = build.make_kernel(board)  # which links the stub
    shutil.copy(kernel.with_suffix(".img"), image)
    gdb.run("delete", f"break *{build.get_symbol_address(kernel, 'main')}")
    assert "Breakpoint 3, " in gdb.run("run")
    gdb.run("rpi load")
    assert gdb.evaluate_integer("$pc") == build.get_symbol_address(kernel, "_start")
    assert "main ()" in gdb.run(f"rpi load {elf}", "delete", "start")


def test_led_kernel_image_is_identified(board):
    path = build.make_kernel(board)
    elf, image = ElfImage(path), ElfImage(path.with_suffix(".img"))
    assert (image.entry, image.machine) == (elf.entry, elf.machine)
    assert image.find_linked_board() == board


def test_file_that_is_not_a_program_is_refused(tmp_path):
    kernel = build.make_kernel(BOARDS["pi1"])
    elf, image = kernel.read_bytes(), kernel.with_suffix(".img").read_bytes()
    path = tmp_path / "kernel.img"
    for contents, reason in {
        b"": "is empty",
        "// café\r\nint main(void);\r\n".encode("utf-8-sig"): "is text",
        gzip.compress(image): "is compressed",
        bytes(510) + b"\x55\xaa": "is a disk image",
        bytes(4096): "all zero",
        **{elf[:size]: "truncated" for size in (2, 4, 30, 60, 5000, len(elf) - 1)},
    }.items():
        path.write_bytes(contents)
        with pytest.raises(UserError, match=reason):
            ElfImage(path)
    path.write_bytes(image)
    os.truncate(path, MAX_RAW_IMAGE_SIZE + 1)
    with pytest.raises(UserError, match="at most 64 MiB"):
        ElfImage(path)
