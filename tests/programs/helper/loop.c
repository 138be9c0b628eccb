// Loops for ever along one path, and detects whether a debugger has changed its state.

#include <stdint.h>

#ifndef PADDING_SIZE
#define PADDING_SIZE 8192
#endif
#define STRING(text) #text
#define NUMBER(macro) STRING(macro)

// Incompressible data, so that a load takes several packets.
// clang-format off
__asm__(".data\n.balign 4\n.global padding\npadding:\n"
        ".set seed, 1\n"
        ".rept " NUMBER(PADDING_SIZE) " / 2\n"
        ".set seed, (seed * 1103515245 + 12345) & 0x7fffffff\n"
        ".short (seed >> 12) & 0xffff\n"
        ".endr\n.text");
// clang-format on

volatile uint32_t iterations, triple, is_corrupt;

__attribute__((noipa)) uint32_t add_three(uint32_t value)
{
    return value + 3;
}

__attribute__((noipa)) void end_iteration(void)
{
    is_corrupt |= triple - 3 * iterations;
}

__attribute__((noipa)) void never_called(void)
{
    is_corrupt = 1;
}

int main(void)
{
    for (;;) {
        iterations++;
        triple = add_three(triple);
        end_iteration();
    }
}
