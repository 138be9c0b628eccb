"""Random instructions, weighted so that rare encodings occur often.

In a pattern, 0 and 1 stay and a dot is a random bit. `rrrr` is a register, more
often PC, LR or SP than in a uniform choice, and `cccc` a condition.
"""

ARM = [
    "cccc .... .... .... .... .... .... ....",
    "1111 .... .... .... .... .... .... ....",
    "cccc 00.. .... rrrr 1111 .... .... rrrr",  # ALU into PC
    "cccc 000. .... rrrr 1111 0000 0..0 rrrr",  # shift by 0, 32 or RRX
    "cccc 00.1 1.1. 0000 1111 .... .... rrrr",  # MOV and MVN, which have no Rn
    "cccc 0001 101. 0000 1111 0000 0000 rrrr",
    "cccc 0001 0010 1111 1111 1111 00.. rrrr",  # BX, BXJ, BLX
    "cccc 0001 0..0 1111 .... 0000 0000 0000",  # MRS
    "cccc 00.1 0.10 .... 1111 0000 0000 ....",  # MSR, hints
    "1110 0001 0..0 0000 0000 .... 0111 ....",  # BKPT, SMC
    "cccc 000. .... rrrr ...0 0000 1..1 ....",  # halfwords, LDRD
    "cccc 0001 0.00 rrrr .... 0000 1001 ....",  # SWP
    "cccc 0001 1..1 .... .... 11.. 1001 1111",  # LDREX, LDA
    "cccc 0001 1..0 .... .... 11.. 1001 ....",  # STREX, STL
    "cccc 01.. .... rrrr rrrr .... ...0 rrrr",  # LDR, STR
    "cccc 01.. .0.1 rrrr 1111 .... ...0 ..00",  # LDR into PC
    "cccc 100. .... rrrr .... .... .... ....",  # LDM, STM
    "1111 100. .0.1 rrrr 0000 1010 0000 0000",  # RFE
    "1111 100. .1.0 1101 0000 0101 0001 ....",  # SRS
    "1111 0001 0000 ...0 0000 000. ..0. ....",  # CPS
    "1111 01.1 .101 .... 1111 .... ...0 ....",  # PLD
    "cccc 110. .... rrrr .... 101. 000. ....",  # VFP loads and stores
    "cccc 1110 .... .... rrrr 101. .... 0000",  # other VFP
    "cccc 1110 .... .... .... 111. ...1 ....",  # CP14, CP15
    "1111 0101 0111 1111 1111 0000 0..1 1111",  # CLREX, barriers
    "1111 0100 ...0 .... .... .... .... ....",  # NEON loads and stores
]

THUMB = [
    ".... .... .... ....",
    ".... .... .... ....",
    ".... .... .... ....",
    "0100 01.. .rrrr 111",  # into PC
    "0100 0111 .rrrr 000",  # BX, BLX
    "1011 .... .... ....",
    "1111 0... .... .... 111. 1... .... ....",  # BL, BLX
]

THUMB2 = THUMB + [
    "111. .... .... .... .... .... .... ....",
    "1110 100. .0.. rrrr ..0. .... .... ....",  # LDM, STM
    "1110 100. .0.1 rrrr 1100 0000 0000 0000",  # RFE
    "1110 100. .0.0 1101 1100 0000 0001 ....",  # SRS
    "1110 100. .1.. rrrr .... .... .... ....",  # LDRD, LDREX
    "1110 1000 1101 rrrr 1111 0000 000. ....",  # TBB, TBH
    "1110 1000 110. .... .... 1111 .... rrrr",  # other exclusives, LDA, STL
    "1110 1000 110. .... .... .... .111 rrrr",  # LDREXD, STREXD
    "1111 0... .... .... 1... .... .... ....",  # branches
    "1111 0011 1... rrrr 1000 1111 .... ....",  # control
    "1111 0011 1... rrrr 1000 .... 0000 0000",
    "1111 0011 101. 1111 1000 0... ..0. 00..",  # hints, CPS
    "1111 0011 1011 1111 1000 1111 0..0 1111",  # CLREX, barriers
    "1111 0011 1101 1110 1000 1111 .... ....",  # SUBS PC, LR
    "1111 100. .... rrrr rrrr .... .... ....",  # single loads and stores
    "1111 100. 0... rrrr rrrr 0000 00.. ....",
    "1111 1000 .101 rrrr 1111 .... .... ..00",  # LDR into PC
    "1111 1001 ...0 .... .... .... .... ....",  # NEON loads and stores
    "1110 110. .... rrrr .... 101. 000. ....",  # VFP loads and stores
]

A64 = [
    ".... .... .... .... .... .... .... ....",
    "...1 01.. .... .... .... .... .... ....",  # branches
    "0101 0100 .... .... .... .... ...0 ....",  # B.cond
    "1101 0110 0..1 1111 0000 00.. ...0 0000",  # BR, BLR, RET
    "1101 0101 00.. .... .... .... .... ....",  # system
    "1101 0101 00.1 10.. 0100 0... 00.. ....",  # DAIF, NZCV and their neighbours
    "1101 0101 0000 00.. 0100 .... 1..1 1111",  # DAIFSet, SPSel
    "1101 0110 1001 1111 0000 0011 1110 0000",  # ERET
    "1101 0100 0... .... .... .... ...0 00..",  # SVC, BRK
    "1101 0101 0000 0011 001. 0000 ...1 1111",  # hints, CLREX
    "1101 0101 0000 1011 0111 0100 001. ....",  # DC ZVA
    ".... 1.0. .... .... .... .... .... ....",  # loads and stores
    ".... 1.0. .... .... .... .... .... ....",
    "..00 1000 .... .... .... .... .... ....",  # exclusives
    "..00 1000 ..01 1111 .111 11.. .... ....",
    "..11 1.00 ..0. .... .... .... .... ....",  # indexed
    "..11 1.00 ..1. .... .1.. 10.. .... ....",  # register offset
    "0.00 110. 1... .... .... .... .... ....",  # SIMD structures
    "0.00 110. 0..0 0000 .... .... .... ....",
]

REGISTERS = [*range(16), 13, 13, 14, 14, 15, 15, 15]
CONDITIONS = [*range(15), *[14] * 15]


class Pattern:
    def __init__(self, text):
        text = text.replace(" ", "")
        assert len(text) in (16, 32)
        self.size = len(text) // 8
        self.fixed = int("".join("01"[c == "1"] for c in text), 2)
        self.free = int("".join("01"[c == "."] for c in text), 2)
        self.fields = []
        for name, values in (("rrrr", REGISTERS), ("cccc", CONDITIONS)):
            while name in text:
                self.fields.append((len(text) - text.index(name) - 4, values))
                text = text.replace(name, "....", 1)

    def generate(self, rng):
        bits = self.fixed | self.free & rng.getrandbits(32)
        for shift, values in self.fields:
            bits |= rng.choice(values) << shift
        return bits
