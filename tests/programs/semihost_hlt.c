// Semihosting by HLT: the features file and the elapsed time.
#include <stdint.h>

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITE = 0x05,
    SYS_READ = 0x06,
    SYS_ISTTY = 0x09,
    SYS_SEEK = 0x0A,
    SYS_FLEN = 0x0C,
    SYS_CLOCK = 0x10,
    SYS_ELAPSED = 0x30,
    SYS_TICKFREQ = 0x31,
};

#if defined(__aarch64__)
#define TRAP "hlt #0xf000"
#elif defined(__thumb__)
#define TRAP ".inst.n 0xBABC"
#else
#define TRAP ".inst 0xE10F0070"
#endif
#define TIMER_COUNT (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + 0x3004))
#define DELAY_US 30000

char first_bytes[8], second_bytes[8];
uint64_t elapsed[2] = {-1, -1};
struct {
    intptr_t accepted_modes, length, is_tty, unread, unwritten, second_close;
    intptr_t tick_frequency, clock, elapsed_result, bad_elapsed, bad_elapsed_parameter;
} results;
static intptr_t last_parameter;

static __attribute__((noinline)) intptr_t call_host(uintptr_t number, const void *block)
{
    register intptr_t result __asm__("r0") = number;
    register const void *parameter __asm__("r1") = block;

    __asm__ volatile(TRAP : "+r"(result), "+r"(parameter) : : "memory");
    last_parameter = (intptr_t)parameter;
    return result;
}
#define CALL(number, ...) call_host(number, (const uintptr_t[]){__VA_ARGS__})

static intptr_t open_features(uintptr_t mode)
{
    static const char name[] = ":semihosting-features";

    return CALL(SYS_OPEN, (uintptr_t)name, mode, sizeof name - 1);
}

static void use_features_file(void)
{
    for (int round = 0; round < 40; round++) { // more than can be open at once
        for (uintptr_t mode = 0; mode < 12; mode++) {
            intptr_t handle = open_features(mode);
            if (handle != -1 && CALL(SYS_CLOSE, handle) == 0 && round == 39)
                results.accepted_modes |= 1 << mode;
        }
    }
    intptr_t first = open_features(0);
    CALL(SYS_READ, first, (uintptr_t)first_bytes, 2);
    intptr_t second = open_features(1);
    CALL(SYS_SEEK, second, 1);
    CALL(SYS_READ, second, (uintptr_t)second_bytes, 3);
    results.length = CALL(SYS_FLEN, second);
    results.is_tty = CALL(SYS_ISTTY, second);
    results.unwritten = CALL(SYS_WRITE, second, (uintptr_t) "abc", 3);
    CALL(SYS_CLOSE, second);
    results.second_close = CALL(SYS_CLOSE, second);
    results.unread = CALL(SYS_READ, first, (uintptr_t)&first_bytes[2], 5);
}

__attribute__((noipa)) void finish(void)
{
}

int main(void)
{
    use_features_file();
    results.tick_frequency = call_host(SYS_TICKFREQ, 0);
    results.elapsed_result = call_host(SYS_ELAPSED, &elapsed[0]);
    for (uint32_t start = TIMER_COUNT; TIMER_COUNT - start < DELAY_US;) {
    }
    results.clock = call_host(SYS_CLOCK, 0);
    call_host(SYS_ELAPSED, &elapsed[1]);
    results.bad_elapsed = call_host(SYS_ELAPSED, (void *)-64);
    results.bad_elapsed_parameter = last_parameter;
    finish();
    return 0;
}
