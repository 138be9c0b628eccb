#include "drivers/arm_timer.h"

#include "drivers/mmio.h"
#include "drivers/timer.h"

#define CONTROL_ENABLES (BIT(7) | BIT(9)) // the timer and the free-running counter
#define CONTROL_RESET 0x3E0020

static uint32_t paused_control;

void arm_timer_pause(void)
{
    uint32_t control = mmio_read(ARM_TIMER_CONTROL);

    if (!(control & CONTROL_ENABLES))
        return;
    paused_control = control;
    mmio_write(ARM_TIMER_CONTROL, control & ~CONTROL_ENABLES);
}

void arm_timer_resume(void)
{
    if (paused_control)
        mmio_write(ARM_TIMER_CONTROL, paused_control);
    paused_control = 0;
}

bool arm_timer_access_saved_control(word_t offset, bool is_write, uint32_t *value)
{
    if (offset != ARM_TIMER_CONTROL || !paused_control)
        return false;
    if (is_write) {
        paused_control = *value;
        mmio_write(ARM_TIMER_CONTROL, *value & ~CONTROL_ENABLES);
    } else {
        *value = paused_control;
    }
    return true;
}

void arm_timer_reset(void)
{
    paused_control = 0;
    mmio_write(ARM_TIMER_CONTROL, CONTROL_RESET);
    mmio_write(ARM_TIMER_CLEAR, 0);
}
