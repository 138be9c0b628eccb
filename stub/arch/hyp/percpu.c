#include "arch/hyp/percpu.h"

volatile unsigned selected_core;
volatile uint32_t started_cores;

unsigned cpu_get_selected_core(void)
{
    return selected_core;
}

uint32_t cpu_get_core_mask(void)
{
    return started_cores;
}
