// Access to the debug unit's hardware (DDI 0301, 13.3). tests/unit/test_comparators.c
// links a register model in place of cp14.c.
#pragma once

#include "base/base.h"

#define BREAKPOINT_COUNT 6
#define WATCHPOINT_COUNT 2

enum debug_register {
    // Accessible only in Monitor debug-mode (table 13-20). A control register comes
    // after its value register, which is the order in which to write them.
    DEBUG_WFAR,
    DEBUG_DSCCR,
    DEBUG_DSMCR,
    DEBUG_BVR0,
    DEBUG_WVR0 = DEBUG_BVR0 + BREAKPOINT_COUNT,
    DEBUG_WVR1,
    DEBUG_BCR0,
    DEBUG_WCR0 = DEBUG_BCR0 + BREAKPOINT_COUNT,
    DEBUG_WCR1,
    DEBUG_VCR,
    DEBUG_LOCKED_COUNT,

    DEBUG_DSCR = DEBUG_LOCKED_COUNT,
    DEBUG_DIDR,
    // In CP15: a debug event writes the first three, and depends on the others.
    DEBUG_DFSR,
    DEBUG_IFSR,
    DEBUG_FAR,
    DEBUG_SDER,
    DEBUG_CONTEXTIDR,
    DEBUG_FCSE_PID, // the program's value
    DEBUG_REGISTER_COUNT,
};

// X(index, CRm, opcode 2) for each writable CP14 register. CRn is c0 (table 13-19).
// clang-format off
#define DEBUG_ENCODINGS(X)                                                \
    X(DEBUG_DSCR, 1, 0) X(DEBUG_WFAR, 6, 0) X(DEBUG_VCR, 7, 0)            \
    X(DEBUG_DSCCR, 10, 0) X(DEBUG_DSMCR, 11, 0)                           \
    X(DEBUG_BVR0, 0, 4) X(DEBUG_BVR0 + 1, 1, 4) X(DEBUG_BVR0 + 2, 2, 4)     \
    X(DEBUG_BVR0 + 3, 3, 4) X(DEBUG_BVR0 + 4, 4, 4) X(DEBUG_BVR0 + 5, 5, 4) \
    X(DEBUG_BCR0, 0, 5) X(DEBUG_BCR0 + 1, 1, 5) X(DEBUG_BCR0 + 2, 2, 5)     \
    X(DEBUG_BCR0 + 3, 3, 5) X(DEBUG_BCR0 + 4, 4, 5) X(DEBUG_BCR0 + 5, 5, 5) \
    X(DEBUG_WVR0, 0, 6) X(DEBUG_WVR1, 1, 6) X(DEBUG_WCR0, 0, 7) X(DEBUG_WCR1, 1, 7)
// clang-format on

// DSCR (13.3.3)
#define DSCR_ENTRY_SHIFT 2
#define DSCR_ENTRY (0xFU << DSCR_ENTRY_SHIFT)
#define DSCR_NO_USER_ACCESS BIT(12)
#define DSCR_HALTING BIT(14)
#define DSCR_MONITOR BIT(15)
#define DSCR_MODES (DSCR_HALTING | DSCR_MONITOR)
#define DSCR_SPIDEN_LOW BIT(16)

// Values of DSCR_ENTRY, the method of debug entry.
enum debug_entry {
    DEBUG_ENTRY_NONE = 0,
    DEBUG_ENTRY_BREAKPOINT = 1,
    DEBUG_ENTRY_WATCHPOINT = 2,
    DEBUG_ENTRY_VECTOR_CATCH = 5,
};

// BCR and WCR (13.3.8, 13.3.10)
#define CONTROL_ENABLE BIT(0)
#define CONTROL_PRIVILEGED BIT(1)
#define CONTROL_USER BIT(2)
#define WCR_LOAD BIT(3)
#define WCR_STORE BIT(4)
#define CONTROL_BYTES_SHIFT 5
#define CONTROL_LINKED BIT(20)
#define BCR_CONTEXT_ID BIT(21)
#define BCR_MISMATCH BIT(22)

uint32_t debug_read(enum debug_register index);
void debug_write(enum debug_register index, uint32_t value);
