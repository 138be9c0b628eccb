// Exception entry, performed and undone in software (DDI 0100I, A2.6). `sctlr` and
// `vbar` are the values that the program sees.
#pragma once

#include "arch/arm32/banks.h"

static inline word_t arm32_get_vector_base(uint32_t sctlr, word_t vbar)
{
    return sctlr & SCTLR_HIGH_VECTORS ? HIGH_VECTOR_BASE : vbar;
}

// Enters the program's handler. PC is the instruction that raised the exception, or
// that an interrupt precedes.
void arm32_take_exception(unsigned vector, uint32_t sctlr, word_t vbar);
void arm32_emulate_svc(const struct insn *insn, uint32_t sctlr, word_t vbar);

// From the first instruction of a handler, restores the state before the exception. The
// handler mode's LR and SPSR stay as the exception set them.
void arm32_undo_exception(unsigned vector);

// Fills in an EVENT_FAULT from the short-descriptor DFSR or IFSR.
void arm32_describe_fault(struct event *event, unsigned vector, uint32_t fault_status,
                          word_t address);
