// Finds the instructions that the model acts on. It shares no code with the stub's
// decoders, so that it cannot share their faults.
#pragma once

#include "model.h"

// A system register or operation. AArch64 kept nearly all of AArch32's numbers, so one
// key serves both: op0 2 counts as coprocessor 14, op0 1 and 3 as 15, and op1 3 as 0.
#define SYSTEM_KEY(coprocessor, op1, crn, crm, op2) \
    ((coprocessor) << 16 | (op1) << 12 | (crn) << 8 | (crm) << 4 | (op2))
#define CP14(...) SYSTEM_KEY(14, __VA_ARGS__)
#define CP15(...) SYSTEM_KEY(15, __VA_ARGS__)
#define KEY_OP1(key) ((key) >> 12 & 15)
#define KEY_CRN(key) ((key) >> 8 & 15)
#define KEY_CRM(key) ((key) >> 4 & 15)
#define KEY_OP2(key) ((key)&15)

#define KEY_PAR CP15(0, 7, 4, 0)
#define KEY_CCSIDR CP15(1, 0, 0, 0)
#define KEY_CSSELR CP15(2, 0, 0, 0)

enum operation {
    OP_OTHER,
    OP_DSB,
    OP_DMB,
    OP_ISB,
    OP_WFI,
    OP_WFE,
    OP_SEV,
    OP_SET_MODE,         // CPS or MSR, which unlike an exception synchronizes nothing
    OP_EXCEPTION_RETURN, // only MOVS PC, LR, with which the ARM1176 stub returns
    OP_FLOATING_POINT,
    OP_TRANSLATE,
    OP_DATA_CACHE,
    OP_INSTRUCTION_CACHE,
    OP_BRANCH_PREDICTOR,
    OP_TLB,
    OP_READ_REGISTER,
    OP_WRITE_REGISTER,
};

#define CONDITION_ALWAYS 14

struct decoded {
    enum operation operation;
    uint32_t key;
    uint8_t general_register;
    uint8_t condition; // of an A32 instruction. An IT block counts as always passing.
};

// For Thumb, `bits` has the first halfword in its low half, as memory does.
struct decoded decode_instruction(uint32_t bits, unsigned size, bool is_thumb);
bool decode_passes_condition(unsigned condition, uint32_t status);
