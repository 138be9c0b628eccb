// Packets that resume the program.
#pragma once

#include "control/plan.h"

// Runs the program, and writes the stop reply.
void resume_and_reply(struct resume resume);
