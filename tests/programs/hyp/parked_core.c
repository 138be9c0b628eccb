// Parks core 1, runs a loop that is too long to step, parks core 2, and then clobbers a
// register.
#include "start_core.h"

#define ITERATION_COUNT 20000000

void clobber_register(void);
#ifdef __aarch64__
__asm__(".text; clobber_register: add x28, x28, #1; ret");
#else
__asm__(".text; clobber_register: add r10, r10, #1; bx lr");
#endif

volatile unsigned has_started;

__attribute__((used)) void run(void)
{
    has_started = 1;
    __asm__ volatile("1: wfe; b 1b");
}

static void park_core(unsigned number)
{
    has_started = 0;
    start_core(number);
    while (!has_started)
        continue;
}

int main(void)
{
    park_core(1);
    for (unsigned count = 0; count < ITERATION_COUNT; count++)
        __asm__ volatile("");
    park_core(2);
    clobber_register();
}
