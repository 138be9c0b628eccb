"""Finding the halt loop in an ELF."""

import pytest

from pistub.elf import ElfImage
from pistub.program_end import find_end_addresses, find_halt_loops

pytestmark = pytest.mark.boards("pi1", "pi3")


@pytest.fixture
def assemble(board, program, tmp_path):
    def assemble(text):
        source = tmp_path / "end.S"
        text = text.replace("RETURN", "bx lr" if board.bits == 32 else "ret")
        source.write_text(f".global _start\n_start: {text}\n")
        return ElfImage(program(source, boot=False, flags=["-nostdlib"]))

    return assemble


@pytest.mark.parametrize(
    "code", ["loop: b loop", "loop: wfe; b loop", "nop; b loop; RETURN; loop: b loop"]
)
def test_a_halt_loop_after_the_call_is_found(assemble, code):
    elf = assemble(f"bl main; after_call: {code}; main: RETURN")
    assert find_end_addresses(elf) == [elf.get_symbol_address("after_call")]
    [loop] = find_halt_loops(elf)
    assert loop.follows_main and loop.address == elf.get_symbol_address("loop")


@pytest.mark.parametrize(
    "code",
    [
        "bl main; b _start; main: RETURN",
        "bl main; bl other; b .; main: nop; other: RETURN",
        "bl other; b .; other: RETURN",
        "b main; main: RETURN; loop: b loop",
        "b main; main: nop; b .",
    ],
)
def test_other_code_has_no_end(assemble, code):
    elf = assemble(code)
    assert find_end_addresses(elf) == find_halt_loops(elf) == []


def test_main_that_nothing_calls_may_end_in_its_own_loop(assemble):
    elf = assemble("b main; main: svc 0; loop: b loop")
    [loop] = find_halt_loops(elf)
    assert not loop.follows_main and loop.address == elf.get_symbol_address("loop")
    assert find_end_addresses(elf) == []
