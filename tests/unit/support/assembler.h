// ARM instructions for the tests' programs. Registers are numbers, and a branch's
// distance counts instructions from the branch itself.
#pragma once

#include <assert.h>

#include "base/base.h"

// Returns `value` as an 8-bit constant and a rotation.
static inline uint32_t encode_immediate(uint32_t value)
{
    uint32_t rotation = 0;

    for (; value > 0xFF && rotation < 16; rotation++)
        value = value << 2 | value >> 30;
    assert(value <= 0xFF);
    return BIT(25) | rotation << 8 | value;
}

#define REGISTER_FIELDS(rd, rn) ((rn) << 16 | (rd) << 12)

#define MOV(rd, value) (0xE1A00000 | REGISTER_FIELDS(rd, 0) | encode_immediate(value))
#define MOV_REGISTER(rd, rm) (0xE1A00000 | REGISTER_FIELDS(rd, 0) | (rm))
#define ADD(rd, rn, value) \
    (0xE0800000 | REGISTER_FIELDS(rd, rn) | encode_immediate(value))
#define SUB(rd, rn, value) \
    (0xE0400000 | REGISTER_FIELDS(rd, rn) | encode_immediate(value))
#define CMP(rn, value) (0xE1500000 | REGISTER_FIELDS(0, rn) | encode_immediate(value))
#define NOP MOV_REGISTER(0, 0)

#define LDR(rd, rn, offset) (0xE5900000 | REGISTER_FIELDS(rd, rn) | (offset))
#define STR(rd, rn, offset) (0xE5800000 | REGISTER_FIELDS(rd, rn) | (offset))
#define STRB(rd, rn, offset) (0xE5C00000 | REGISTER_FIELDS(rd, rn) | (offset))
// These then add 4 to rn.
#define LDR_NEXT(rd, rn) (0xE4900004 | REGISTER_FIELDS(rd, rn))
#define STR_NEXT(rd, rn) (0xE4800004 | REGISTER_FIELDS(rd, rn))
#define PUSH(mask) (0xE92D0000 | (mask))
#define POP(mask) (0xE8BD0000 | (mask))
#define LDREX(rd, rn) (0xE1900F9F | REGISTER_FIELDS(rd, rn))
#define STREX(status, rt, rn) (0xE1800F90 | REGISTER_FIELDS(status, rn) | (rt))

#define B(distance) (0xEA000000 | (((distance)-2) & 0xFFFFFF))
#define BL(distance) (B(distance) | BIT(24))
#define BX(rm) (0xE12FFF10 | (rm))
#define BLX(rm) (0xE12FFF30 | (rm))
#define SPIN B(0)

#define MRS(rd) (0xE10F0000 | REGISTER_FIELDS(rd, 0))
#define MSR(control_bits) (0xE321F000 | (control_bits))
#define SVC(number) (0xEF000000 | (number))
#define EXCEPTION_RETURN 0xE1B0F00E // movs pc, lr
#define CLEAN_CACHE 0xEE070F1A      // mcr p15, 0, r0, c7, c10, 0
#define WFI 0xE320F003
#define BKPT 0xE1200070
#define UDF 0xE7F000F0

#define IF_EQUAL(insn) ((insn)&0x0FFFFFFF)
#define IF_NOT_EQUAL(insn) (IF_EQUAL(insn) | BIT(28))

// Two 16-bit Thumb instructions.
#define THUMB_PAIR(first, second) ((uint32_t)(second) << 16 | (first))
#define THUMB_NOP 0x46C0
#define THUMB_SPIN 0xE7FE
