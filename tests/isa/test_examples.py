"""Results that neither Unicorn nor Capstone can check, derived from the manuals."""

import decoders
import pytest
from decoders import Flag, Flow

PC = 0x8000
THUMB = 1 << 5
Z = 1 << 30


class SingleInstructionMemory:
    """RAM that holds one instruction and nothing else."""

    def __init__(self, code):
        self.code = bytes.fromhex(code)

    def read(self, address, size):
        if PC <= address <= PC + len(self.code) - size:
            return int.from_bytes(self.code[address - PC :][:size], "little")

    def saved_status(self):
        return THUMB

    def saved_pc(self):
        return 0x9000

    def banked_sp(self, mode):
        return 0x1000 * mode


def decode(name, code, status=0):
    return decoders.bind_decoder(name, SingleInstructionMemory(code))(
        decoders.State(pc=PC, status=status)
    )


@pytest.mark.parametrize(
    "name, status, call, similar",
    [
        ("armv6", 0, "563412ef", "573412ef"),  # svc 0x123456
        ("armv6", 0, "7b0a20e1", "7b0a21e1"),  # bkpt 0xab
        ("armv6", THUMB, "abdf", "aadf"),  # svc 0xab
        ("armv7", THUMB, "abbe", "aabe"),  # bkpt 0xab
        ("armv6", 0, "70000fe1", "71000fe1"),  # hlt 0xf000
        ("armv7", 0, "70000fe1", "70000f01"),  # the same, but not with a condition
        ("armv6", THUMB, "bcba", "bdba"),  # hlt 0x3c
        ("armv7", THUMB, "bcba", "fcba"),  # the same, but not revsh
        ("a64", 0, "00005ed4", "00003ed4"),  # hlt 0xf000, but not brk 0xf000
        ("a64", 0, "601520d4", "611500d4"),  # brk 0xab, but not svc 0xab
    ],
)
def test_semihosting_calls(name, status, call, similar):
    assert decode(name, call, status).flags & Flag.SEMIHOST
    assert not decode(name, similar, status).flags & Flag.SEMIHOST


@pytest.mark.parametrize("remaining_count, mask_bit", enumerate([11, 10, 26, 25]))
def test_every_instruction_in_an_it_block_is_conditional(remaining_count, mask_bit):
    if_equal = THUMB | 1 << mask_bit
    assert decode("armv7", "0068", if_equal | Z).size == 4  # ldr r0, [r0]
    assert decode("armv7", "0068", if_equal).flags & Flag.SKIPPED
    assert not decode("armv7", "00be", if_equal).flags  # BKPT runs regardless
    assert decode("armv7", "0068", if_equal).block == remaining_count


def test_it_counts_its_block():
    it_itt_itet_itttt_nop = ("08bf", "04bf", "0abf", "01bf", "00bf")
    blocks = [decode("armv7", code, THUMB).block for code in it_itt_itet_itttt_nop]
    assert blocks == [1, 2, 3, 4, 0]


@pytest.mark.parametrize(
    "name, status, code, expected_next",
    [
        ("armv6", 0, "00f090e5", PC + 4),  # ldr pc, [r0]
        ("armv6", 0, "0080d0e8", PC + 4),  # ldm r0, {pc}^
        ("armv6", 0, "000a90f8", PC + 4),  # rfeia r0
        ("armv6", THUMB, "00bd", PC + 3),  # pop {pc}
        ("armv7", THUMB, "d0e801f0", PC + 5),  # tbb [r0, r1]
    ],
)
def test_unreadable_destination_gives_next_address(name, status, code, expected_next):
    insn = decode(name, code, status)
    assert (insn.flow, insn.next) == (Flow.INDIRECT, expected_next)


@pytest.mark.parametrize(
    "name, status, code",
    [("armv6", 0, ""), ("armv6", THUMB, ""), ("armv7", THUMB, "00f0"), ("a64", 0, "")],
)
def test_unreadable_instruction(name, status, code):
    assert decode(name, code, status) is None


def test_armv6_runs_the_first_half_of_a_bl_that_has_no_second():
    insn = decode("armv6", "00f0", THUMB)
    assert (insn.length, insn.flow, insn.next) == (2, Flow.SEQUENTIAL, PC + 3)


@pytest.mark.parametrize("mode, destination", [(0x1A, 0x9001), (0x13, 1)])
def test_eret_uses_elr_in_hyp_mode_and_lr_elsewhere(mode, destination):
    assert decode("armv7", "6e0060e1", mode).next == destination


@pytest.mark.parametrize(
    "name, code", [("armv6", "900f07ee"), ("armv7", "03f020e3"), ("a64", "7f2003d5")]
)
def test_wait_for_interrupt(name, code):
    assert decode(name, code).flags & Flag.WAIT
