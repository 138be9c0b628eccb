// The run loop: runs the program until it stops.
#pragma once

#include "control/plan.h"

// Returns with the reason in last_stop.
void control_resume(struct resume resume);

// True inside control_resume, where a hook may handle packets for a File-I/O call.
bool control_is_running(void);
