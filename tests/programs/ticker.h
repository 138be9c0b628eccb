// A timer interrupt on any board. The program defines on_tick.
#pragma once

extern volatile unsigned ticks;

void start_ticking(void);
void stop_ticking(void);
void on_tick(void);
