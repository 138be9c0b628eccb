// The LED kernel: blinks the green ACT LED forever.

#include "drivers/led.h"

// A fraction of a second on a board, whose caches this kernel leaves off.
#define BLINK_TURNS 1000000

void delay(unsigned turns)
{
    // volatile, or the compiler would drop a loop that computes nothing.
    // clang-format off
    for (volatile unsigned turn = 0; turn < turns; turn++) {}
    // clang-format on
}

int main(void)
{
    struct led led;

    led_find(&led);
    led_enable(&led);
    for (;;) {
        led_set(&led, true);
        delay(BLINK_TURNS);
        led_set(&led, false);
        delay(BLINK_TURNS);
    }
}
