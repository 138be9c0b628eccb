"""A load stops what the last program left running. See also unit/test_controllers.c."""

import pytest

PCM_CS, SPI0_CS = 0x203000, 0x204000
BSC0_C, BSC1_C, BSC2_C = 0x205000, 0x804000, 0x805000


@pytest.mark.parametrize("helper", [False, True], ids=["stock", "helper"])
def test_load_resets_dma_and_empties_mailbox(helper, program, debug):
    gdb = debug(program("controllers.c"), helper=helper)
    gdb.run("break finish", "continue")
    expected = {}
    for name in ["dma_status", "dma_block", "mailbox_status"]:
        expected[name] = gdb.evaluate_integer(f"initial.{name}")
        assert gdb.evaluate_integer(f"changed.{name}") != expected[name]
    expected["firmware_dma_block"] = gdb.evaluate_integer("&control_block")

    gdb.run(gdb.load_command)
    assert "finish ()" in gdb.run("continue")
    for name, value in expected.items():
        assert gdb.evaluate_integer(f"initial.{name}") == value, name


def test_bsc0_is_stopped_only_on_header_pins(program, debug):
    gdb = debug(program("controllers.c"), trace=True)

    def get_written_offsets():
        return {access.offset for access in gdb.pi.capture.accesses if access.is_write}

    gdb.run("break finish", "continue")
    assert {SPI0_CS, BSC1_C, PCM_CS} <= get_written_offsets()
    assert BSC0_C not in get_written_offsets()
    gdb.run("monitor reset")
    assert BSC0_C in get_written_offsets()
    assert BSC2_C not in get_written_offsets()
