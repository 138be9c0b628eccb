"""Checks the tables of `rpi args` against compilers. The command reads each value from
the location that its table gives, so the values match only if the compiler agrees.

SIGNATURES=500 in the environment makes a longer run.
"""

import os
import re

import pytest

from harness import build
from signatures import FLOATS, generate_program

FUNCTION_COUNT = int(os.environ.get("SIGNATURES", 25))
# The bare-metal linker's default segment starts at 0, which Linux does not map.
ARM = ["arm-none-eabi-gcc", "-mcpu=arm1176jzf-s", "-Wl,-Ttext-segment=0x10000"]
CLANG = ["clang", "-fuse-ld=lld", "-Wl,--entry=_start"]
MIPS = [*CLANG, "--target=mips-linux-gnu", "-mno-abicalls", "-G0"]
RISCV = [*CLANG, "-mno-relax"]
COMPILERS = {
    "AAPCS, soft float": ARM,
    "AAPCS, hard float": [*ARM, "-mfloat-abi=hard", "-mfpu=vfp"],
    "AAPCS64": ["aarch64-linux-gnu-gcc"],
    "PowerPC System V": [*CLANG, "--target=powerpc-linux-gnu"],
    "MIPS o32": [*MIPS, "-mfp32"],
    "RISC-V ilp32": [*RISCV, "--target=riscv32-linux-gnu", "-mabi=ilp32"],
    "RISC-V ilp32d": [*RISCV, "--target=riscv32-linux-gnu"],
    "RISC-V lp64d": [*RISCV, "--target=riscv64-linux-gnu"],
}

# At a function's entry: runs it to its return, and reads the result from the
# location that `rpi args` showed.
RESULT_SCRIPT = """
from pistub.views.abi.signature import read_signature
from pistub.views.arguments import read_parameter
from pistub.views.gdb_api.inferior import read_register, require_convention
from pistub.views.gdb_api.symbols import find_compiled_function

def print_result():
    abi = require_convention()
    result = read_signature(find_compiled_function(read_register("pc")), abi).result
    address = result.location.by_address and read_parameter(result, abi).address
    gdb.execute(f"advance *{read_register(abi.link_register)}", to_string=True)
    value = address.dereference() if address else read_parameter(result, abi)
    print("returned =", value)
"""


def parse_numbers(text):
    """Ignores the character literals, member names and hex copies in a value."""
    text = re.sub(r"'(\\.+?|.)'|\(0x\w+\)|m\d =", "", text)
    return [float(n) if "." in n else int(n) for n in re.findall(r"-?[\d.]+", text)]


@pytest.mark.parametrize("convention", COMPILERS)
def test_args_finds_each_argument_and_result(convention, open_gdb, tmp_path):
    text, signatures = generate_program(convention, FUNCTION_COUNT)
    source, elf, script = (tmp_path / name for name in ("f.c", "f.elf", "result.py"))
    source.write_text(text)
    script.write_text(RESULT_SCRIPT)
    flags = "-gdwarf-4 -O0 -fno-pic -ffreestanding -nostdlib -static".split()
    build.run_command(*COMPILERS[convention], *flags, source, "-o", elf)
    gdb = open_gdb(helper=True)
    gdb.run(f"rpi simulate {elf}", f"source {script}", "set print frame-arguments none")
    try:
        for index, (result, arguments) in enumerate(signatures):
            gdb.run(f"tbreak *f{index}", "continue")
            stack_floats = [a.type for a in arguments if a.type in FLOATS][8:]
            if convention.startswith("PowerPC") and "float" in stack_floats:
                assert "compilers disagree" in gdb.run_expecting_error("rpi args")
                continue
            output = gdb.run("rpi args")
            assert f"f{index}, at its entry ({convention})" in output
            values = re.findall(r"^  a\d+ .*? = (.*)", output, re.MULTILINE)
            expected = [argument.numbers for argument in arguments]
            assert [parse_numbers(value) for value in values] == expected, output
            returned = gdb.run("python print_result()").partition("returned =")[2]
            assert parse_numbers(returned) == result.numbers, output + returned
    finally:
        gdb.start("quit")  # after `kill`, QEMU's last output may split the prompt
        gdb.process.wait()
