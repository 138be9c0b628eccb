// Drops to User mode and makes system calls.

#include "kernel.h"

static void user(void)
{
    record_result(get_cpsr() & 0x1F);
    record_result(system_call(5));
    checkpoint();
    record_result(system_call(6));
    system_call(0);
}

void user_mode(void)
{
    MCR("c12, c0, 0", vectors);
    run_as_user(user);
    record_result(get_cpsr() & 0x1FF);
}
