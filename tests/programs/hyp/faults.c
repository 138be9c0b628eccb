// Faults on purpose, before and after it has a handler.
#include "machine.h"

volatile unsigned handled;
volatile uint32_t *volatile target;

void on_fault(void)
{
    handled++;
}

__attribute__((noipa)) void store(void)
{
    *target = 0xBAD;
}

__attribute__((noipa)) void undefined(void)
{
    __asm__ volatile("udf #0");
}

int main(void)
{
    install_vectors();
    store();
    undefined();
    done();
}
