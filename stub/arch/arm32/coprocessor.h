// The MCR and MRC instructions, and the register values that ARMv6 and ARMv7 share.
#pragma once

#include "arch/common/instructions.h"

// Defines read_NAME and write_NAME.
#define SYSREG(name, ...)                                                 \
    INSTRUCTION_OUT(read_##name, word_t, "mrc" MCR_OPERANDS(__VA_ARGS__)) \
    INSTRUCTION_IN(write_##name, word_t, "mcr" MCR_OPERANDS(__VA_ARGS__))
#define MCR_OPERANDS(cp, op1, crn, crm, op2) \
    " p" #cp ", " #op1 ", %0, c" #crn ", c" #crm ", " #op2

// The bits of an MCR or MRC that name the register: all but the condition, the
// direction and Rt.
#define MCR_REGISTER_MASK 0x0FEF0FFFU
#define MCR_ENCODING(cp, op1, crn, crm, op2) \
    (0x0E000010U | (op1) << 21 | (crn) << 16 | (cp) << 8 | (op2) << 5 | (crm))
#define MCR_IS_READ BIT(20)

// DFSR and IFSR, in the short-descriptor format (DDI 0406C, B4.1.52)
#define FSR_STATUS 0x40FU
#define FSR_ALIGNMENT 0x001U
#define FSR_DEBUG_EVENT 0x002U
#define FSR_EXTERNAL 0x008U
#define FSR_ASYNCHRONOUS 0x406U
#define FSR_WRITE BIT(11)

// The ARM1176's reset values (DDI 0301, table 3-2), with which TEX remap changes
// nothing. A Cortex-A7's are UNKNOWN.
#define PRRR_RESET 0x00098AA4U
#define NMRR_RESET 0x44E048E0U

#define FPEXC_ENABLE BIT(30)
