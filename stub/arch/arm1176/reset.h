// Resets the coprocessor state that one program could leave for the next.
#pragma once

// Saves the firmware's values. Call it once, before reset_coprocessors.
void reset_save_boot_values(void);
// CP15, the VFP, the debug unit, the TLB and the exclusive monitor.
void reset_coprocessors(void);
