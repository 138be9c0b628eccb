"""Calling conventions, as data. A new processor is one more entry in CONVENTIONS.

Sources: Arm's AAPCS32 and AAPCS64, the System V ABI supplements for PowerPC and
MIPS, and the RISC-V ELF psABI. System calls are as Linux makes them.
"""

import enum
import re
from dataclasses import dataclass, field, replace
from functools import cached_property

Names = tuple[str, ...]

CALLEE_SAVED, CALLER_SAVED = "callee-saved", "caller-saved"
EF_ARM_ABI_FLOAT_HARD = 0x400
EF_RISCV_FLOAT_ABI_DOUBLE = 0x4


class FloatPassing(enum.Enum):
    """Which arguments are passed in floating-point registers."""

    NONE = enum.auto()
    SCALARS = enum.auto()
    # Scalars before the first integer argument. They consume integer registers too.
    LEADING = enum.auto()
    # Scalars, and homogeneous aggregates: up to four floats of one size.
    HOMOGENEOUS = enum.auto()
    # Scalars, and structs of two members of which one or both are floats. When no
    # such register is free they are passed as integers.
    PAIRS = enum.auto()


@dataclass(frozen=True, kw_only=True)
class Convention:
    name: str
    architecture_pattern: str  # matches the start of GDB's architecture name
    elf_flags: int = 0  # bits that must be set in the ELF header's e_flags
    word_size: int
    is_arm: bool = False  # it has a CPSR, and views/arm/ decodes its instructions

    # Every register that `rpi regs` shows, in order. A key may be a range.
    role_table: dict[str, str]
    stack_pointer: str = "sp"
    link_register: str
    call_pattern: str  # matches the instructions that call a function
    return_offsets: tuple[int, ...] = (4,)  # from a call to its return address

    argument_registers: Names
    stack_argument_offset: int = 0  # of the first one, from SP at function entry
    uses_even_pairs: bool = True  # a two-word alignment skips an odd register
    splits_arguments: bool = False  # between the last registers and the stack
    max_struct_argument_size: int | None = None  # larger ones are passed by address
    result_registers: Names
    max_struct_result_size: int  # larger ones are returned in the caller's memory
    indirect_result_register: str | None = None  # None: a hidden first argument

    float_passing: FloatPassing = FloatPassing.NONE
    # Ranges, by the value's size. "f13:f12" is a pair, with the high half first.
    float_arguments: dict[int, str] = field(default_factory=dict)
    float_results: dict[int, str] = field(default_factory=dict)
    floats_overlap: bool = False  # d1 is s2 and s3
    floats_widen: bool = False  # a register holds a float in double format
    complex_is_struct: bool = True

    system_call_instruction: str
    system_call_number: str  # the register that holds it
    system_call_arguments: Names

    @property
    def word_bits(self) -> int:
        return 8 * self.word_size

    @property
    def callee_saved(self) -> Names:
        return tuple(name for name, role in self.roles.items() if CALLEE_SAVED in role)

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role of each single register, with the arguments numbered."""
        table = self.role_table.items()
        roles = {name: role for names, role in table for name in expand_range(names)}
        for number, name in enumerate(self.argument_registers, 1):
            suffix = ", result" if name in self.result_registers else ""
            roles[name] = f"argument {number}{suffix}"
        return roles


def expand_range(names: str) -> Names:
    """Expands "r4-r6" to ("r4", "r5", "r6"), and "f12 f14" to ("f12", "f14")."""
    match = re.fullmatch(r"([a-z]+)(\d+)-\1(\d+)", names)
    if not match:
        return tuple(names.split())
    return tuple(f"{match[1]}{n}" for n in range(int(match[2]), int(match[3]) + 1))


AAPCS = Convention(
    name="AAPCS, soft float",
    architecture_pattern="arm",
    word_size=4,
    role_table={
        "r0-r3": "argument",
        "r4-r10": CALLEE_SAVED,
        "r11": f"{CALLEE_SAVED}, FP",
        "r12": f"IP: {CALLER_SAVED}",
        "sp": "SP (r13): stack pointer",
        "lr": "LR (r14): return address",
        "pc": "PC (r15): next to run",
    },
    link_register="lr",
    is_arm=True,
    call_pattern=r"bl|bx|(mov|ldr)\w*\s+pc",  # all but BL follow `mov lr, pc`
    return_offsets=(4, 2),
    argument_registers=expand_range("r0-r3"),
    splits_arguments=True,
    result_registers=expand_range("r0-r1"),
    max_struct_result_size=4,
    system_call_instruction="svc",
    system_call_number="r7",
    system_call_arguments=expand_range("r0-r6"),
)

AAPCS_VFP = replace(
    AAPCS,
    name="AAPCS, hard float",
    elf_flags=EF_ARM_ABI_FLOAT_HARD,
    float_passing=FloatPassing.HOMOGENEOUS,
    float_arguments={4: "s0-s15", 8: "d0-d7"},
    float_results={4: "s0-s3", 8: "d0-d3"},
    floats_overlap=True,
)

AAPCS64 = Convention(
    name="AAPCS64",
    architecture_pattern="aarch64",
    word_size=8,
    role_table={
        "x0-x7": "argument",
        "x8": "address for a result",
        "x9-x15": CALLER_SAVED,
        "x16": f"IP0: {CALLER_SAVED}",
        "x17": f"IP1: {CALLER_SAVED}",
        "x18": "the platform's, if any",
        "x19-x28": CALLEE_SAVED,
        "x29": f"{CALLEE_SAVED}, FP",
        "x30": "LR: return address",
        "sp": "SP: stack pointer",
        "pc": "PC: next to run",
    },
    link_register="x30",
    is_arm=True,
    call_pattern="bl",
    argument_registers=expand_range("x0-x7"),
    max_struct_argument_size=16,
    result_registers=expand_range("x0-x1"),
    max_struct_result_size=16,
    indirect_result_register="x8",
    float_passing=FloatPassing.HOMOGENEOUS,
    float_arguments={4: "s0-s7", 8: "d0-d7", 16: "q0-q7"},
    float_results={4: "s0-s3", 8: "d0-d3", 16: "q0-q3"},
    system_call_instruction="svc",
    system_call_number="x8",
    system_call_arguments=expand_range("x0-x5"),
)

POWERPC = Convention(
    name="PowerPC System V",
    architecture_pattern="powerpc:(?!common64)",
    word_size=4,
    role_table={
        "r0": CALLER_SAVED,
        "r1": "stack pointer",
        "r2": "reserved: thread pointer",
        "r3-r10": "argument",
        "r11-r12": CALLER_SAVED,
        "r13": "reserved: small data",
        "r14-r31": CALLEE_SAVED,
        "lr": "return address",
        "pc": "next to run",
    },
    stack_pointer="r1",
    link_register="lr",
    call_pattern=r"b\w*l\b",
    argument_registers=expand_range("r3-r10"),
    stack_argument_offset=8,  # above the back chain and LR's save word
    max_struct_argument_size=0,
    result_registers=expand_range("r3-r4"),
    max_struct_result_size=0,
    float_passing=FloatPassing.SCALARS,
    float_arguments={4: "f1-f8", 8: "f1-f8"},
    float_results={4: "f1", 8: "f1"},
    floats_widen=True,
    complex_is_struct=False,
    system_call_instruction="sc",
    system_call_number="r0",
    system_call_arguments=expand_range("r3-r8"),
)

MIPS = Convention(
    name="MIPS o32",
    architecture_pattern="mips(?!:isa64)",
    word_size=4,
    role_table={
        "zero": "reserved: always 0",
        "at": "reserved: assembler",
        "v0-v1": "result",
        "a0-a3": "argument",
        "t0-t7": CALLER_SAVED,
        "s0-s7": CALLEE_SAVED,
        "t8-t9": CALLER_SAVED,
        "k0-k1": "reserved: kernel",
        "gp": "reserved: global pointer",
        "sp": "stack pointer",
        "s8": f"{CALLEE_SAVED}, FP",
        "ra": "return address",
        "pc": "next to run",
    },
    link_register="ra",
    call_pattern="jal|bal",
    return_offsets=(8,),  # the instruction in the delay slot runs first
    argument_registers=expand_range("a0-a3"),
    stack_argument_offset=16,  # above the space reserved for a0-a3
    splits_arguments=True,
    result_registers=expand_range("v0-v1"),
    max_struct_result_size=0,
    float_passing=FloatPassing.LEADING,
    float_arguments={4: "f12 f14", 8: "f13:f12 f15:f14"},
    float_results={4: "f0", 8: "f1:f0"},
    complex_is_struct=False,
    system_call_instruction="syscall",
    system_call_number="v0",
    system_call_arguments=expand_range("a0-a3"),
)

RISCV32 = Convention(
    name="RISC-V ilp32",
    architecture_pattern="riscv:rv32",
    word_size=4,
    role_table={
        "zero": "reserved: always 0",
        "ra": "return address",
        "sp": "stack pointer",
        "gp": "reserved: global pointer",
        "tp": "reserved: thread pointer",
        "t0-t2": CALLER_SAVED,
        "fp": f"{CALLEE_SAVED} (s0), FP",
        "s1": CALLEE_SAVED,
        "a0-a7": "argument",
        "s2-s11": CALLEE_SAVED,
        "t3-t6": CALLER_SAVED,
        "pc": "next to run",
    },
    link_register="ra",
    call_pattern="jal",
    return_offsets=(4, 2),
    argument_registers=expand_range("a0-a7"),
    uses_even_pairs=False,
    splits_arguments=True,
    max_struct_argument_size=8,
    result_registers=expand_range("a0-a1"),
    max_struct_result_size=8,
    system_call_instruction="ecall",
    system_call_number="a7",
    system_call_arguments=expand_range("a0-a5"),
)

RISCV64 = replace(
    RISCV32,
    name="RISC-V lp64",
    architecture_pattern="riscv:rv64",
    word_size=8,
    max_struct_argument_size=16,
    max_struct_result_size=16,
)


def add_double_registers(riscv: Convention) -> Convention:
    return replace(
        riscv,
        name=riscv.name + "d",
        elf_flags=EF_RISCV_FLOAT_ABI_DOUBLE,
        float_passing=FloatPassing.PAIRS,
        float_arguments={4: "fa0-fa7", 8: "fa0-fa7"},
        float_results={4: "fa0-fa1", 8: "fa0-fa1"},
    )


# The first match is used.
CONVENTIONS = (
    AAPCS_VFP,
    AAPCS,
    AAPCS64,
    POWERPC,
    MIPS,
    add_double_registers(RISCV32),
    RISCV32,
    add_double_registers(RISCV64),
    RISCV64,
)


def match_convention(architecture: str, elf_flags: int) -> Convention | None:
    for convention in CONVENTIONS:
        has_flags = elf_flags & convention.elf_flags == convention.elf_flags
        if has_flags and re.match(convention.architecture_pattern, architecture):
            return convention
    return None
