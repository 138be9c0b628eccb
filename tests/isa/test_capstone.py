"""What running an instruction does not show, against Capstone's disassembly: the
length, the kind of flow, a branch's target when it is not taken, and the flags."""

import re

import pytest
from decoders import Flow
from trials import INSTRUCTION_SETS, Trials

TRIAL_COUNT = 20_000
C = r"(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
ALU = "(and|eor|sub|rsb|add|adc|sbc|rsc|orr|mov|bic|mvn|lsl|lsr|asr|ror|rrx)"
EXCEPTION_RETURN = rf"{ALU}s{C} pc,|rfe|eret|(ldm|pop).*pc}} \^"

# Each flag or flow must be set exactly when the disassembly starts like this.
AARCH32 = {
    "CALL": rf"blx?{C} ",
    "RETURN": rf"bxj?{C} lr|mov{C} pc, lr$|ldrt?{C}(\.w)? pc, \[sp|pop.*pc}}$"
    r"|ldm\S* (sp.*|fp.*sp, (lr, )?)pc}$",
    "EXCEPTION_RETURN": EXCEPTION_RETURN,
    "EXCLUSIVE": r"(ldr|str|lda|stl)ex|clrex",
    "STATUS": rf"mrs|msr{C} (spsr|cpsr_\w*[xc])|cps|setend|srs|.*\^|"
    + EXCEPTION_RETURN,
    "SYSTEM": r"\S+ p1[45],",
    "FLOAT": r"v|f(ld|st)m|aes|sha(1|256)|\S+ p1[01],",
    "WAIT": rf"wf[ie]|mcr{C} p15, #0, \w+, c7, c0, #4",
    "BRANCH": rf"(b|bl|blx){C}(\.w)? #|cbn?z",
    "SUPERVISOR": r"svc",
    "BREAK": r"bkpt",
    "UNDEFINED": r"udf|trap|smc|hvc|hlt|dcps",
}
A64_SPECIAL = r"(daif|spsel|currentel|spsr|elr|sp_el|dspsr|dlr)"
A64 = {
    "CALL": r"blr? ",
    "RETURN": r"ret",
    "EXCEPTION_RETURN": r"eret",
    "EXCLUSIVE": r"(ld|lda|st|stl)x|clrex",
    "STATUS": rf"eret|(mrs \w+,|msr) {A64_SPECIAL}",
    "SYSTEM": r"(mrs|msr|sysl?|dc|ic|at|tlbi) ",
    "FLOAT": r".*[ {]([bhsdqv]\d+|fpcr|fpsr)\b",
    "WAIT": r"wf[ie]",
    "BRANCH": r"(b|bl|b\.\w+|[ct]bn?z) ",
    "SUPERVISOR": r"svc",
    "BREAK": r"brk",
    "UNDEFINED": r"udf|smc|hvc|hlt|dcps",
}
# In ARMv7's part of the encoding space, which is undefined on the ARM1176.
NOT_ARMV6 = {
    False: lambda bits, text: bits >> 24 in (0xF2, 0xF3, 0xF4) or "eret" in text,
    True: lambda bits, text: re.match(r"cb|it|wf|hlt", text)
    or (bits >= 0xE800 and not re.match(r"blx? ", text)),
}


def is_comparable(trials, text):
    insn, isa = trials.insn, trials.isa
    if isa.decoder == "armv6":
        half = isa.thumb and insn.length == 2 and insn.bits >= 0xE800
        return not half and not NOT_ARMV6[isa.thumb](insn.bits, text)
    if isa.thumb:  # Capstone finds ARMv8's NEON by its ARM encoding even here
        return not re.match(r"vm(in|ax)nm|vrint|vcvt[anpm]|aes|sha(1|256)", text)
    # System registers and operations that a Cortex-A53 lacks.
    return not (isa.a64 and re.search(r"s\d_\d_c|^sysl? |pan|uao|icc_", text))


@pytest.mark.parametrize("name", INSTRUCTION_SETS)
@pytest.mark.quick
def test_flags_and_flow(name):
    trials = Trials(INSTRUCTION_SETS[name])
    rules = A64 if trials.isa.a64 else AARCH32
    rules = {name: re.compile(pattern) for name, pattern in rules.items()}
    seen = set()
    for _ in range(TRIAL_COUNT):
        trials.generate()
        insn = trials.insn
        size, text = trials.disassemble()
        if not text or not is_comparable(trials, text):
            continue
        actual = (insn.get_flag_names() | {Flow(insn.flow).name}) & rules.keys()
        expected = {name for name, rule in rules.items() if rule.match(text)}
        assert (insn.length, actual) == (size, expected), str(trials)
        if insn.flow == Flow.BRANCH:
            thumb = trials.isa.thumb != text.startswith("blx")
            target = int(text.rpartition("#")[2], 0) + thumb
            bits = 64 if trials.isa.a64 else 32
            assert insn.target == target % 2**bits, str(trials)
        seen |= actual
    assert seen == rules.keys() or name == "armv6-thumb"  # which lacks most of them
