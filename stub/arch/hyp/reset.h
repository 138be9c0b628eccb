// Resets the guest's registers that exist in both execution states.
#pragma once

// The timers, the performance counters, PAR, AMAIR, AFSRn and the exclusive monitor.
void reset_common_registers(void);
