#include "features/abi_check/handler_time.h"

#include "port/cpu.h"

// A handler that switches to a new task may never execute an exception return.
#define MAX_HANDLER_STEPS 1024

static unsigned remaining_steps[CPU_MAX_CORES];

bool is_timer_access(uint32_t bits)
{
    if (!cpu_info.thumb_bit)
        return (bits & 0xFFDFF000) == 0xD51BE000; // MRS or MSR of CNT*_EL0
    return (bits & 0x0F0F0F10) == 0x0E0E0F10 ||   // MRC or MCR of p15, c14
           (bits & 0x0FE00F0F) == 0x0C400F0E;     // MRRC or MCRR
}

void handler_time_reset(void)
{
    memset(remaining_steps, 0, sizeof remaining_steps);
}

void handler_time_note_interrupt(void)
{
    remaining_steps[cpu_get_selected_core()] = MAX_HANDLER_STEPS;
}

void handler_time_after_step(const struct step *step)
{
    unsigned *count = &remaining_steps[cpu_get_selected_core()];

    if (*count)
        *count = step->insn.flags & INSN_EXCEPTION_RETURN ? 0 : *count - 1;
}

bool handler_time_must_hold(void)
{
    struct insn insn;

    return remaining_steps[cpu_get_selected_core()] && cpu_decode(&insn) &&
           !is_timer_access(insn.bits);
}
