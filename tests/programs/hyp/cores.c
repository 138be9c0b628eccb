// Starts cores 1 and 3 in the firmware's way, after overwriting the firmware's own
// code. Each core then counts for ever, and prints once.
#include "start_core.h"

volatile unsigned counts[4];

__attribute__((noipa)) void count(unsigned core)
{
    counts[core]++;
}

__attribute__((noipa)) void all_cores_started(void)
{
}

__attribute__((used)) void run(unsigned core)
{
    REG(0x201000) = "@#%&"[core];
    for (int has_reported = 0;; count(core)) {
        if (core == 0 && !has_reported && counts[1] && counts[3]) {
            all_cores_started();
            has_reported = 1;
        }
    }
}

int main(void)
{
    for (volatile uintptr_t address = 0x20; address < 0xD8; address += 4)
        *(volatile uint32_t *)address = 0;
    start_core(1);
    start_core(3);
    run(0);
}
