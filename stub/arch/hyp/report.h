// Functions that fill in an event. They return true, as does each function of this back
// end that has an event to report.
#pragma once

#include "port/cpu.h"

static inline bool report_event(struct event *event, enum event_kind kind)
{
    event->kind = kind;
    return true;
}

static inline bool report_fault(struct event *event, enum fault_reason reason,
                                word_t address)
{
    event->reason = reason;
    event->address = address;
    return report_event(event, EVENT_FAULT);
}

static inline enum fault_reason get_abort_reason(bool is_write)
{
    return is_write ? FAULT_WRITE : FAULT_READ;
}

// For the instruction at PC, which the guest may not execute. `insn` is NULL if it
// cannot be read. A semihosting call results in EVENT_TRAP.
bool report_undefined(struct event *event, const struct insn *insn);

static inline bool report_undefined_at_pc(struct event *event)
{
    struct insn insn;

    return report_undefined(event, cpu_decode(&insn) ? &insn : NULL);
}
