// Sleeping and waking with inter-processor interrupts. WFE would also work on a board,
// but QEMU spins in it.
#pragma once

// Sleeps until an IPI or any other interrupt. The caller then checks its condition.
void ipi_wait(unsigned own_number);
// Makes a parked core poll for its entry address whenever the program runs.
void ipi_wake_parked_core(unsigned number);
