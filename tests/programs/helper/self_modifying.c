// Copies one function over another, as a program that loads code does.

#include <stdint.h>

volatile int result;

__attribute__((noipa)) int original(void)
{
    return 11;
}

__attribute__((noipa)) int replacement(void)
{
    return 22;
}

__attribute__((noipa)) void copied(void)
{
}

int main(void)
{
    result = original();
    *(volatile uint32_t *)(uintptr_t)original =
        *(volatile uint32_t *)(uintptr_t)replacement;
    copied();
    result = original();
    for (;;) {
    }
}
