// Small functions to call, jump to and step through. The test sets selected_function.

#include <pistub.h>
#include <stddef.h>
#include <stdint.h>

#define KEEP __attribute__((noipa, used))

volatile int counter, initialised = 7, iterations = 1000;
void (*volatile selected_function)(void);
extern const int _start[], __exidx_start[];

KEEP int add(int a, int b)
{
    return a + b;
}

KEEP void hard_coded_break(void)
{
    pistub_break();
    pistub_print("after $the# stop\n");
}

KEEP void undefined(void)
{
    __asm__ volatile("udf #0");
}

KEEP void store_to_unmapped(void)
{
    *(volatile int *)0xDEAD0000 = 1;
}

KEEP void call_unmapped(void)
{
    ((void (*)(void))0xDEAD0000)();
}

// clang-format off
KEEP void loop_with_calls(void)
{
    for (int i = 0; i < iterations; i++) counter = add(counter, 1);
    counter += 1000000;
}

KEEP void loop_with_switch(void)
{
    for (int i = 0; i < iterations; i++) switch (i % 6) { case 0: counter += 0x12345; break; case 1: counter ^= 7; break; case 2: counter *= 3; break; case 3: counter -= 9; break; case 4: counter /= 2; break; default: counter++; }
    initialised = 0;
}

KEEP void sum_own_code(void)
{
    for (const int *word = _start; word < __exidx_start; word++) counter ^= *word;
    initialised = 0;
}

KEEP void spin(void)
{
    while (initialised) counter++;
    counter = 0;
}

KEEP int descend(int depth)
{
    int sum = depth ? descend(depth - 1) + depth : 0;
    return sum;
}
// clang-format on

KEEP void recursion(void)
{
    counter = descend(5);
}

int main(void)
{
    initialised++;
    if (selected_function)
        selected_function();
    for (;;)
        pistub_break();
}
