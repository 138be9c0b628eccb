// Each statement in access_variables() triggers one watchpoint, or none.
#include <stdint.h>

#include "ticker.h"

volatile uint32_t word, only_read = 5, in_handler, many[12];
volatile uint8_t bytes[8];
volatile uint64_t wide;
struct big {
    uint8_t bytes[301];
} big, other = {{[299] = 9}};
volatile uint32_t sink;

void on_tick(void)
{
    in_handler++;
}

__attribute__((noipa)) void access_variables(void)
{
    word = 1;
    sink = word;
    bytes[2] = bytes[4] = 7;
    bytes[3] = 8;
    sink = only_read;
    wide = 1ULL << 40;
    for (int i = 0; i < 301; i += 23)
        ((volatile uint8_t *)big.bytes)[i] = other.bytes[i];
    word = 2;
}

__attribute__((noipa)) void store_same_value(void)
{
    for (int i = 0; i < 200; i++)
        word = 2;
    wide = 0x500000006;
    for (int i = 0; i < 12; i++)
        many[i] = i + 1;
}

int main(void)
{
    access_variables();
    store_same_value();
    start_ticking();
    for (;;) {
    }
}
