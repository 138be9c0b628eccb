"""Runs one instruction in Unicorn, and records its effects."""

import ctypes
import mmap
from dataclasses import dataclass, field

import unicorn
from decoders import State
from unicorn import arm64_const as a64
from unicorn import arm_const as a32

THUMB = 1 << 5
IT_STATE = 0x0600FC00
RAM_SIZE = 64 << 20  # repeated throughout the first 4 GiB
CODE_PAGES = (0x8000, 0xFFFFD000)  # so that branches wrap both ways
PAGE = 4096


@dataclass
class Outcome:
    next: int | None = None
    exception: int | None = None  # QEMU's number
    loaded: set = field(default_factory=set)
    stored: set = field(default_factory=set)


class Oracle:
    """Also serves as the decoder's isa_machine, so that both see the same state."""

    def __init__(self, arch, model, rng):
        self.uc = uc = unicorn.Uc(arch, unicorn.UC_MODE_ARM)
        uc.ctl_set_cpu_model(model)
        self.ram = mmap.mmap(-1, RAM_SIZE)
        self.ram[:] = rng.randbytes(1 << 20) * (RAM_SIZE >> 20)
        pointer = ctypes.addressof(ctypes.c_char.from_buffer(self.ram))
        data = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        for base in range(0, 1 << 32, RAM_SIZE):
            uc.mem_map_ptr(base, RAM_SIZE, data, pointer)
        for page in CODE_PAGES:
            uc.mem_protect(page, PAGE, unicorn.UC_PROT_ALL)
        uc.hook_add(
            unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._on_access
        )
        uc.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)
        uc.hook_add(unicorn.UC_HOOK_CODE, self._on_instruction)

    def _on_instruction(self, uc, address, size, _):
        # Unicorn may not stop inside an IT block: what comes later is then ignored.
        if address == self.start:
            self.start = None
        elif self.outcome.next is None:
            self.outcome.next = self.get_code_address()
            uc.emu_stop()

    def _on_access(self, uc, kind, address, size, value, _):
        if self.outcome.next is None:
            stores = kind == unicorn.UC_MEM_WRITE
            accessed = self.outcome.stored if stores else self.outcome.loaded
            accessed.update(range(address, address + size))

    def _on_exception(self, uc, number, _):
        if self.outcome.next is None:
            self.outcome.exception = number
        uc.emu_stop()

    def read(self, address, size):
        if address >> 32:
            return None
        start = address % RAM_SIZE
        return int.from_bytes(self.ram[start : start + size], "little")

    def write_code(self, address, code):
        """Puts an instruction in memory, with an undefined one to end the block."""
        code += self.STOP
        start = address % RAM_SIZE
        self.ram[start : start + len(code)] = code
        self.uc.ctl_remove_cache(address, address + len(code))

    def step(self, code_address):
        """The outcome, or None if the instruction is undefined or leaves memory."""
        self.outcome = outcome = Outcome()
        self.start = code_address & ~1
        try:
            self.uc.emu_start(code_address, 1 << 63)
        except unicorn.UcError as error:
            fetch_errors = (unicorn.UC_ERR_FETCH_PROT, unicorn.UC_ERR_FETCH_UNMAPPED)
            if error.errno not in fetch_errors and outcome.next is None:
                return None
        if outcome.next is None:
            outcome.next = self.get_code_address()
        return outcome

    def reserve(self, address, size):
        """Runs a load-exclusive, without which a store-exclusive stores nothing."""
        saved_values = {
            r: self.uc.reg_read(r) for r in [self.STATUS, *self.REGISTERS[:3]]
        }
        self.uc.reg_write(self.STATUS, saved_values[self.STATUS] & ~IT_STATE)
        self.uc.reg_write(self.REGISTERS[2], address)
        self.write_code(CODE_PAGES[0], self.LOAD_EXCLUSIVE[size].to_bytes(4, "little"))
        outcome = self.step(CODE_PAGES[0])
        for register, value in saved_values.items():
            self.uc.reg_write(register, value)
        return outcome and outcome.exception is None

    def read_register(self, number):
        return self.uc.reg_read(self.REGISTERS[number])

    def make_random_state(self, rng, status):
        """Returns the state for a decoder, and the same for Unicorn."""
        state = State(status=status)
        self.set_status(rng, status)
        for number, register in enumerate(self.REGISTERS):
            state.r[number] = self.make_random_value(rng)
            self.uc.reg_write(register, state.r[number])
        return state, self.uc.context_save()

    def make_random_value(self, rng):
        return rng.choice(
            (
                rng.getrandbits(32),
                rng.getrandbits(32) & ~15,
                rng.getrandbits(32) & ~15,
                rng.getrandbits(32) & ~3,
                rng.randrange(40),  # shifts and indexes
                rng.choice((0, 0, 32, 256, 1 << 31, (1 << 32) - 16)),
            )
        )


class AArch32(Oracle):
    STOP = bytes.fromhex("fedeffe7")  # UDF, in Thumb too
    REGISTERS = [getattr(a32, f"UC_ARM_REG_R{n}") for n in range(15)]
    STATUS = a32.UC_ARM_REG_CPSR
    CPACR = (15, 0, 0, 1, 0, 0, 2)  # coprocessor, is64, secure, CRn, CRm, opc1, opc2
    # By size, into r0 (and r1) from the address in r2.
    LOAD_EXCLUSIVE = {1: 0xE1D20F9F, 2: 0xE1F20F9F, 4: 0xE1920F9F, 8: 0xE1B20F9F}
    MODES = (0x11, 0x12, 0x13, 0x17, 0x1B)  # those that have an SPSR

    def __init__(self, model, rng):
        super().__init__(unicorn.UC_ARCH_ARM, model, rng)
        self.uc.reg_write(a32.UC_ARM_REG_CP_REG, (*self.CPACR, 0xF << 20))  # allow VFP
        self.uc.reg_write(a32.UC_ARM_REG_FPEXC, 1 << 30)

    def set_status(self, rng, status):
        for mode in self.MODES:
            self.uc.reg_write(a32.UC_ARM_REG_CPSR, mode)
            self.uc.reg_write(a32.UC_ARM_REG_SP, self.make_random_value(rng))
        self.uc.reg_write(a32.UC_ARM_REG_CPSR, status)
        saved = rng.choice((0x10, 0x13, 0x1F)) | rng.choice((0, THUMB))
        self.uc.reg_write(a32.UC_ARM_REG_SPSR, saved)

    def get_code_address(self):
        thumb = self.uc.reg_read(a32.UC_ARM_REG_CPSR) & THUMB
        pc = self.uc.reg_read(a32.UC_ARM_REG_PC)
        # QEMU keeps bit 1 of an ARM address, which a processor cannot.
        return pc | 1 if thumb else pc & ~3

    def saved_status(self):
        return self.uc.reg_read(a32.UC_ARM_REG_SPSR)

    def saved_pc(self):
        raise AssertionError("only Hyp mode has an ELR")

    def banked_sp(self, mode):
        if mode not in self.MODES + (0x10, 0x1F):
            return 0
        status = self.uc.reg_read(a32.UC_ARM_REG_CPSR)
        self.uc.reg_write(a32.UC_ARM_REG_CPSR, mode | 0xF * (mode == 0x10))
        sp = self.uc.reg_read(a32.UC_ARM_REG_SP)
        self.uc.reg_write(a32.UC_ARM_REG_CPSR, status)
        return sp


class AArch64(Oracle):
    STOP = bytes(4)
    REGISTERS = [getattr(a64, f"UC_ARM64_REG_X{n}") for n in range(31)]
    REGISTERS.append(a64.UC_ARM64_REG_SP)
    STATUS = a64.UC_ARM64_REG_NZCV
    LOAD_EXCLUSIVE = {
        1: 0x085F7C40,
        2: 0x485F7C40,
        4: 0x885F7C40,
        8: 0xC85F7C40,
        16: 0xC87F0440,
    }

    def __init__(self, model, rng):
        super().__init__(unicorn.UC_ARCH_ARM64, model, rng)
        self.uc.reg_write(a64.UC_ARM64_REG_CPACR_EL1, 3 << 20)  # allow SIMD

    def set_status(self, rng, status):
        self.uc.reg_write(a64.UC_ARM64_REG_NZCV, status)
        self.uc.reg_write(a64.UC_ARM64_REG_ELR_EL1, rng.getrandbits(30) * 4)

    def make_random_value(self, rng):
        high = rng.getrandbits(32) << 32 if rng.random() < 0.15 else 0
        return high | super().make_random_value(rng)

    def get_code_address(self):
        return self.uc.reg_read(a64.UC_ARM64_REG_PC)

    def saved_pc(self):
        return self.uc.reg_read(a64.UC_ARM64_REG_ELR_EL1)

    def saved_status(self):
        raise AssertionError("the A64 decoder must not read SPSR")

    def banked_sp(self, mode):
        raise AssertionError("only AArch32 has SRS")
