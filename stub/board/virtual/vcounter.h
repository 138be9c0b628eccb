// The virtual generic timer. The program's two counts are the hardware's, less the time
// for which they were paused. CNTVOFF does that for the virtual count. The physical
// count has no such register, so it and its timer are trapped once there is a
// difference.
#pragma once

#include "base/base.h"

// No core may be running at these three. After the first, the next vcounter_resume
// makes the counts the hardware's again.
void vcounter_reset(void);
void vcounter_pause(void);
void vcounter_resume(void);

// Each of the others acts on the calling core.
void vcounter_init_core(void);
// Call it before each entry to the guest.
void vcounter_load(unsigned core_number);
// Whether a timer is enabled on this core, or was on another at its last such call.
bool vcounter_has_deadlines(void);
// After vcounter_resume, for a run that does not access the timers: sets the counts
// back by about 16 ms. The next vcounter_pause restores whatever the run has not used.
// It does nothing if a timer has expired, since that would deassert its interrupt.
void vcounter_rewind(void);
// While paused: deasserts an interrupt whose deadline has passed only since the pause.
void vcounter_hold(void);
// While the counts are paused: their value, and the program's CNTP_CVAL.
uint64_t vcounter_get_paused_count(void);
uint64_t vcounter_get_deadline(void);
void vcounter_set_deadline(uint64_t deadline);
// Emulates a trapped access to CNTPCT or CNTP_*. False for any other register.
bool vcounter_emulate(word_t syndrome);
