"""`rpi args`, in the cases that test_args_against_compilers.py does not generate."""

import re

import pytest


@pytest.mark.boards("pi1", "pi3")
def test_values_at_and_after_function_entry(board, debug, program):
    gdb = debug(program("views/workload.c", flags=["-O0"]), helper=True)
    gdb.run("break *leaf", "continue")
    fifth = re.escape("[SP+0]" if board.bits == 32 else "w4")
    assert re.search(rf"at its entry.*fifth +{fifth} += 85", gdb.run("rpi args"), re.S)
    gdb.run("next", "next")
    assert re.search(r"past its entry.* b +[rw]3 += 5\n", gdb.run("rpi args"), re.S)


@pytest.mark.quick("pi3")
def test_locations_in_edge_cases(board, debug, program):
    hard_float = ["-mfloat-abi=hard", "-mfpu=vfp", "-mthumb"] * (board.name == "pi2")
    gdb = debug(program("views/edge_cases.c", flags=["-O2", *hard_float]), helper=True)

    def run_args_at(label):
        gdb.run(f"tbreak *{label}", "continue")
        return " ".join(gdb.run("rpi args").split())

    def select(aarch32, aarch64):
        return aarch32 if board.bits == 32 else aarch64

    output = run_args_at("packed")
    assert f"odd {select('r1, r2, r3', 'x1, x2')} = {{tag = 1, wide = 2}}" in output
    assert f"after {select('[SP+0]', 'w3')} = 3" in output
    output = run_args_at("with_union")
    assert f"both {select('r2, r3', 'x1')} = {{wide = 5, narrow = 5}}" in output
    assert f"bits {select('[SP+0]', 'w2')} = {{low = 3, high = 9}}" in output
    output = run_args_at("variadic")
    assert f"first {select('r0, r1', 'd0')} = 1.5 ... any further" in output
    output = run_args_at("system_call")
    assert "immediate in the svc = 18" in output
    assert f"number {select('r7', 'x8')} = 64" in output


@pytest.fixture
def classes_elf(program):
    return program("views/classes.cpp", flags=["-O0", "-fno-exceptions"])


@pytest.mark.boards("pi1")
def test_cpp_classes_have_no_rule(debug, classes_elf):
    gdb = debug(classes_elf, helper=True)
    assert re.search(r"plain +r0", gdb.run("set var $pc = take_plain", "rpi args"))
    assert re.search(r"copied +r0", gdb.run("set var $pc = take_pointer", "rpi args"))
    for function in ("take_copied", "take_holder", "take_derived", "make_destroyed"):
        gdb.run(f"set var $pc = {function}")
        output = gdb.run_expecting_error("rpi args")
        assert "no rule for the C++ class" in output


@pytest.mark.boards("pi1")
def test_rust_composites_have_no_rule(debug, classes_elf, tmp_path):
    # Only the name of the compiler marks Rust, so no Rust toolchain is needed.
    elf = tmp_path / "rust.elf"
    elf.write_bytes(classes_elf.read_bytes().replace(b"GNU C++", b"rustc 1"))
    gdb = debug(elf, helper=True)
    gdb.run("set var $pc = take_plain")
    assert "no rule for the Rust type" in gdb.run_expecting_error("rpi args")
    assert re.search(r"copied +r0", gdb.run("set var $pc = take_pointer", "rpi args"))
