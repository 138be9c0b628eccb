"""Seeded random instructions and states, each decoded by the stub's decoder."""

import random
import re
from dataclasses import dataclass

import capstone as cs
import decoders
import oracle
import patterns
from unicorn.arm64_const import UC_CPU_ARM64_A53
from unicorn.arm_const import UC_CPU_ARM_1176, UC_CPU_ARM_MAX

STATES = 500
BIG_ENDIAN = 1 << 9
LAST_IN_IT_BLOCK = 1 << 11  # Unicorn cannot stop earlier in one
# Capstone 5 also knows ARMv8-M, and ARMv8.1 and later. No supported core has these.
LATER_ARCHITECTURES = re.compile(
    r"bl?xns|tta?t? |setpan|v(?!cvt)\S*\.f16|v(ld|st)r\w*\.16|v[su]dot|vcmla|vcadd"
    r"|msr tco|tcancel|bc\.|cas|set\w+ \[|.* z\d+\."
)


@dataclass(frozen=True)
class InstructionSet:
    decoder: str
    thumb: bool
    patterns: list

    @property
    def a64(self):
        return self.decoder == "a64"


INSTRUCTION_SETS = {
    "armv6-arm": InstructionSet("armv6", False, patterns.ARM),
    "armv6-thumb": InstructionSet("armv6", True, patterns.THUMB),
    "armv7-arm": InstructionSet("armv7", False, patterns.ARM),
    "armv7-thumb": InstructionSet("armv7", True, patterns.THUMB2),
    "a64": InstructionSet("a64", False, patterns.A64),
}


class Trials:
    """After generate(), the oracle holds `code` and `state`, and `insn` is decoded."""

    def __init__(self, isa):
        self.rng = rng = random.Random(1)
        self.isa = isa
        if isa.a64:
            self.oracle = oracle.AArch64(UC_CPU_ARM64_A53, rng)
            self.capstones = [(cs.CS_ARCH_ARM64, cs.CS_MODE_ARM)]
        else:
            model = UC_CPU_ARM_1176 if isa.decoder == "armv6" else UC_CPU_ARM_MAX
            self.oracle = oracle.AArch32(model, rng)
            mode = cs.CS_MODE_THUMB if isa.thumb else cs.CS_MODE_ARM
            self.capstones = [(cs.CS_ARCH_ARM, mode | v) for v in (0, cs.CS_MODE_V8)]
        self.capstones = [cs.Cs(*arguments) for arguments in self.capstones]
        self.decode = decoders.bind_decoder(isa.decoder, self.oracle)
        self.patterns = [patterns.Pattern(text) for text in isa.patterns]
        self.states = [
            self.oracle.make_random_state(rng, self.make_random_status())
            for _ in range(STATES)
        ]

    def make_random_status(self):
        rng = self.rng
        status = rng.getrandbits(4) << 28
        if self.isa.a64:
            return status
        status |= rng.choice(self.oracle.MODES) | oracle.THUMB * self.isa.thumb
        if rng.random() < 0.1:
            status |= BIG_ENDIAN
        if self.isa.patterns is patterns.THUMB2 and rng.random() < 0.3:
            status |= LAST_IN_IT_BLOCK | rng.randrange(14) << 12
        return status

    def generate(self):
        rng = self.rng
        pattern = rng.choice(self.patterns)
        code = pattern.generate(rng).to_bytes(pattern.size, "little")
        if self.isa.thumb:  # a second half, in case the first requires one
            code = code[2:] + code[:2] if len(code) == 4 else code + rng.randbytes(2)
        self.code = code
        self.state, context = rng.choice(self.states)
        offset = rng.randrange(16, 1000, 2 if self.isa.thumb else 4)
        self.state.pc = rng.choice(oracle.CODE_PAGES) + offset
        self.oracle.uc.context_restore(context)
        self.oracle.write_code(self.state.pc, code)
        self.insn = self.decode(self.state)

    def disassemble(self):
        """Capstone's size and text, which are 0 and "" for an invalid instruction."""
        for capstone in self.capstones:
            for _, size, name, operands in capstone.disasm_lite(
                self.code, self.state.pc, 1
            ):
                if name.startswith("it"):  # or it would apply this to the next trial
                    list(capstone.disasm_lite(bytes(8), 0))
                text = f"{name} {operands}"
                return (0, "") if LATER_ARCHITECTURES.match(text) else (size, text)
        return 0, ""

    def __str__(self):
        insn, state = self.insn, self.state
        return (
            f"{insn.bits:08x} ({self.disassemble()[1]}) at {state.pc:x} with status "
            f"{state.status:x} decoded as {decoders.Flow(insn.flow).name} "
            f"{insn.get_flag_names()} to {insn.next:x}, {insn.size} at {insn.address:x}"
        )
