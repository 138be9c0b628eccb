// The debugger's own accesses to peripherals, on the boards with virtual devices.

#include "port/peek.h"

#include "arch/hyp/sysreg.h"
#include "board/virtual/mmio_bus.h"
#include "board/virtual/vclocks.h"
#include "board/virtual/vtimer.h"
#include "drivers/arm_timer.h"
#include "drivers/timer.h"
#include "port/memory.h"

struct timer_controls board_begin_peek(void)
{
    vclocks_hold_counter();
    return (struct timer_controls){read_cntp_ctl(), read_cntv_ctl()};
}

bool board_peek_register(word_t physical, uint32_t *value)
{
    // An interrupt controller may show the generic timer.
    if (physical - PERIPHERAL_BASE >= LOCAL_BASE)
        vclocks_hold_counter();
    return cpu_read_device(physical, value);
}

static bool access_device(word_t physical, bool is_write, uint32_t *value)
{
    return arm_timer_access_saved_control(physical - PERIPHERAL_BASE, is_write,
                                          value) ||
           !mmio_bus_access(physical, is_write, ALL_LANES, value);
}

bool cpu_write_device(word_t physical, uint32_t value)
{
    return access_device(physical, true, &value);
}

bool cpu_read_device(word_t physical, uint32_t *value)
{
    word_t offset = physical - PERIPHERAL_BASE;

    if (offset != TIMER_COUNT && offset != TIMER_COUNT_HIGH)
        return access_device(physical, false, value);
    // A deadline up to the last count that the program has read is one that it has
    // missed.
    *value = vtimer_peek_time() >> (offset == TIMER_COUNT ? 0 : 32);
    return true;
}
