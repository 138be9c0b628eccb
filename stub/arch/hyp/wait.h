// Low-power waiting in HYP mode or EL2.
#pragma once

// Returns when IRQ or FIQ is asserted, without taking the interrupt.
void wait_for_interrupt(void);
