#include "backend/hypervisor/other_cores.h"

#include "backend/hypervisor/secondary.h"
#include "backend/hypervisor/tick.h"
#include "port/observed_run.h"

#define PARKED_CORE_PERIOD_US 100000

word_t secure_entry = NO_ADDRESS;

bool is_core_released(const struct core *core)
{
    return woken_cores & BIT(core->number) &&
           (secure_entry != NO_ADDRESS || secondary_get_entry(core->number));
}

bool has_other_active_cores(const struct core *core)
{
    if (get_other_cores(core) & ~observed_run.parked_core_mask)
        return true;
    for (unsigned number = 0; number < CPU_MAX_CORES; number++)
        if (is_core_released(&cores[number]))
            return true;
    return false;
}

// Starting and halting a core costs far more than a trap, so parked cores join only one
// run in each period. They must join some, in case the program rewrites their loop.
bool must_start_other_cores(const struct core *core)
{
    static uint64_t deadline;

    if (has_other_active_cores(core))
        return true;
    if (read_cntpct() < deadline)
        return false;
    deadline = tick_get_deadline(PARKED_CORE_PERIOD_US);
    return true;
}
