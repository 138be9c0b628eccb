// Macros that define single instructions as C functions, and that expand the X-macro
// lists of system registers.
#pragma once

#include "base/base.h"

#define INLINE static inline __attribute__((always_inline))

#define INSTRUCTION(name, text)                 \
    INLINE void name(void)                      \
    {                                           \
        __asm__ volatile("" text ::: "memory"); \
    }

// In these two, %0 in `text` is the operand.
#define INSTRUCTION_IN(name, type, text)                   \
    INLINE void name(type value)                           \
    {                                                      \
        __asm__ volatile("" text ::"r"(value) : "memory"); \
    }

#define INSTRUCTION_OUT(name, type, text)        \
    INLINE type name(void)                       \
    {                                            \
        type value;                              \
        __asm__ volatile("" text : "=r"(value)); \
        return value;                            \
    }

INSTRUCTION(clrex, "clrex")

// Each CPU lists the system registers that GDB sees once, as X(name, encoding...).
// These turn the list into enumerators, names for cpu_registers, and switch cases.
#define SYSREG_INDEX(name, ...) INDEX_##name,
#define SYSREG_NAME(name, ...) #name " "
#define SYSREG_READ_CASE(name, ...) \
    case INDEX_##name:              \
        return read_##name();
#define SYSREG_WRITE_CASE(name, ...) \
    case INDEX_##name:               \
        write_##name(value);         \
        break;
