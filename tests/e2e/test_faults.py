"""The cause of a fault, and the fields of the registers that describe it."""

import pytest

from harness.boards import HYP_MODE_BOARDS
from pistub.emulator.recent_qemu import get_major_version

WINDOW, PAGE_SIZE, UNUSED_BLOCK = 0x400000, 4096, 0x800000
FRAME = 0x200000
SCTLR_AFE, CPSR_Z = 1 << 29, 1 << 30


class FaultSession:
    """A stop in paging/causes.c, from which any access can be tried."""

    def __init__(self, gdb, board, is_long):
        self.gdb, self.is_64_bit = gdb, board.bits == 64
        self.page_level = 3 if is_long else 2
        gdb.run("tbreak finish", "continue")
        self.kernel_status = gdb.evaluate_integer("$cpsr")

    def get_address(self, page):
        return WINDOW + PAGE_SIZE * self.gdb.evaluate_integer(f"(int)PAGE_{page}")

    def try_access(self, access, address, as_user=False, command="continue"):
        """Returns the stub's second line, after checking the first."""
        if isinstance(address, str):
            address = self.get_address(address)
        status = self.kernel_status & ~0xF if as_user else self.kernel_status
        pc = address if access == "fetch" else f"&{access}"
        register = "$x0" if self.is_64_bit else "$r0"
        self.gdb.run(f"set $cpsr = {status}", f"set {register} = {address}")
        output = self.gdb.run(f"set $pc = {pc}", "queue-signal 0", command)
        lines = output.removeprefix("Continuing.\n").splitlines()
        verb = {"load": "read from", "store": "write to", "fetch": "run code at"}
        assert f"cannot {verb[access]} {address:#x}" in lines[0]
        assert "SIGSEGV" in output and max(map(len, lines[:2])) <= 80
        assert self.gdb.run("monitor why").splitlines() == lines[:2]
        return lines[1]


def ignores_execute_never(board):
    """A QEMU bug on ARMv6, which also lets user mode execute a privileged page."""
    return board.name == "pi1" and get_major_version(board.qemu_command) >= 9


def check_common_causes(session, command):
    level = session.page_level
    permission = f"Permission fault at level {level}: the page"
    no_table_address = 1 << 40 if session.is_64_bit else 0xC0000000
    for access, address, as_user, expected in [
        ("load", "MISSING", False, f"the level {level} entry is missing."),
        ("fetch", "MISSING", False, f"the level {level} entry is missing."),
        ("store", UNUSED_BLOCK, False, f"the level {level - 1} entry is missing."),
        ("load", no_table_address, False, "enables no table for this address."),
        ("store", "READ_ONLY", False, f"{permission} is read-only."),
        ("store", "USER_READ_ONLY", True, f"{permission} is read-only."),
        ("load", "PRIVILEGED", True, "allows no access from user mode."),
        ("store", "PRIVILEGED", True, "allows no access from user mode."),
        ("fetch", "EXECUTE_NEVER", False, f"{permission} is execute-never."),
        ("load", "NO_MEMORY", False, "no memory at physical address 0xf0000000."),
        ("fetch", "NO_MEMORY", False, "no memory at physical address 0xf0000000."),
    ]:
        if address == "EXECUTE_NEVER" and ignores_execute_never(session.gdb.pi.board):
            continue
        line = session.try_access(access, address, as_user, command)
        assert line.endswith(expected), (access, address)


def check_emulated_fetches(session):
    """The stub emulates these instructions, but only if they can be fetched."""
    gdb = session.gdb
    # B and WFE, or B and an ANDEQ whose condition fails.
    encodings = (0x14000002, 0xD503205F) if session.is_64_bit else (0xEA000000, 0)
    session.kernel_status &= ~CPSR_Z
    for encoding in encodings:
        gdb.run(f"set *(unsigned *){FRAME:#x} = {encoding:#x}")
        line = session.try_access("fetch", "EXECUTE_NEVER", command="stepi")
        assert line.endswith("the page is execute-never.")


def check_short_descriptors(session):
    gdb = session.gdb
    assert session.try_access("load", 0x300000).endswith("no access to domain 11.")
    assert "FS=9 " in gdb.format_value("$dfsr")
    assert "Domain=11 ]" in gdb.format_value("$dfsr")
    assert session.try_access("fetch", 0x300000).endswith("to the page's domain.")
    assert "FS=9 " in gdb.run("info registers ifsr")
    assert session.try_access("load", "NOT_ACCESSED").endswith("allows no access.")
    if not ignores_execute_never(gdb.pi.board):
        line = session.try_access("fetch", "PRIVILEGED", as_user=True)
        assert line.endswith("allows no access from user mode.")
    session.try_access("store", "NO_MEMORY")
    assert gdb.evaluate_integer("$dfsr & 0xc0f") == 0x808
    assert " N=1 PD1 " in gdb.format_value("$ttbcr")
    gdb.run(f"set $sctlr = $sctlr | {SCTLR_AFE}")
    assert " AFE " in gdb.format_value("$sctlr")


def check_aarch64(session):
    gdb = session.gdb
    line = session.try_access("fetch", "USER_WRITABLE")
    assert line.endswith("execute-never, since EL0 may write it.")
    assert session.try_access("load", "TOO_HIGH").startswith("Address size fault at")
    session.try_access("store", "NO_MEMORY")
    assert gdb.format_value("$esr_el1") == "[ EC=dabt IL ISS=80 WnR FSC=16 ]"
    tcr = "[ T0SZ=25 TG0=4K T1SZ=25 TG1=4K EPD1 IPS=0 ]"
    assert gdb.format_value("$tcr_el1") == tcr
    gdb.run("set $tcr_el1 = $tcr_el1 | 1LL << 37")
    assert " TBI0 " in gdb.format_value("$tcr_el1")
    assert "level 3 entry is missing" in session.try_access("load", 0x55 << 56 | WINDOW)
    for name in ("esr_el1", "esr_el2", "esr_el3", "sctlr_el3", "tcr_el3"):
        gdb.run(f"set ${name} = 0x96000000")
        assert gdb.evaluate_integer(f"${name}") == 0x96000000
    sctlr = gdb.evaluate_integer("$sctlr_el1")
    gdb.run(f"set $sctlr_el1 = {sctlr | 2:#x}")
    assert gdb.format_value("$sctlr_el1").startswith("[ M A ")
    gdb.run(f"set $sctlr_el1 = {sctlr:#x}")


def check_access_flag(session):
    expected = f"the level {session.page_level} entry's access flag is clear."
    assert session.try_access("load", "NOT_ACCESSED").endswith(expected)


@pytest.mark.parametrize(
    "command", ["continue", pytest.param("stepi", marks=pytest.mark.extended)]
)
def test_each_fault_names_its_cause(command, board, debug, program):
    is_64_bit = board.bits == 64
    session = FaultSession(debug(program("paging/causes.c")), board, is_64_bit)
    sctlr = "$sctlr_el1" if is_64_bit else "$sctlr"
    assert session.gdb.format_value(sctlr).startswith("[ M ")
    assert session.gdb.evaluate_integer(f"{sctlr} & 1") == 1
    check_common_causes(session, command)
    if not ignores_execute_never(board):
        check_emulated_fetches(session)
    (check_aarch64 if is_64_bit else check_short_descriptors)(session)
    check_access_flag(session)


@pytest.mark.boards(*HYP_MODE_BOARDS)
def test_causes_with_long_descriptors(board, debug, program):
    gdb = debug(program("paging/causes.c", flags=["-DLONG_DESCRIPTORS"]))
    session = FaultSession(gdb, board, is_long=True)
    check_common_causes(session, "continue")
    check_access_flag(session)
    assert " STATUS=11 LPAE " in gdb.format_value("$dfsr")
    assert " EPD1 EAE " in gdb.format_value("$ttbcr")
