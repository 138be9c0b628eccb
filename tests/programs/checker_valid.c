// Valid code from the compiler and its libraries that resembles a convention violation.
#include <stdarg.h>

#include "pistub.h"
#include "ticker.h"

#define NOIPA __attribute__((noipa))

#ifdef __aarch64__ // which has no C library here
typedef long jmp_buf[13];
__attribute__((returns_twice)) int setjmp(jmp_buf context);
_Noreturn void longjmp(jmp_buf context, int value);
__asm__(".macro saved op\n"
        "\\op x19, x20, [x0]; \\op x21, x22, [x0, 16]; \\op x23, x24, [x0, 32]\n"
        "\\op x25, x26, [x0, 48]; \\op x27, x28, [x0, 64]; \\op x29, x30, [x0, 80]\n"
        ".endm\n"
        "setjmp: saved stp; mov x1, sp; str x1, [x0, 96]; mov x0, 0; ret\n"
        "longjmp: saved ldp; ldr x2, [x0, 96]; mov sp, x2; mov x0, x1; ret");
#else
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#endif

volatile unsigned sum;
static jmp_buf context;
static void *builtin_context[5];

NOIPA int leaf(int n)
{
    return n * 3;
}
int (*volatile pointer)(int) = leaf;

NOIPA int tail(int n)
{
    return n & 1 ? leaf(n + 1) : pointer(n);
}

NOIPA int recurse(int n)
{
    volatile int local = n;
    return n ? recurse(n - 1) + local : 0;
}

// A case begins just where a recursive call returns.
NOIPA void fall_through(int n)
{
    switch (n) {
    case 7:
        fall_through(0);
    case 0:
        sum += 1;
    case 6:
        fall_through(1);
    case 1:
        sum += 2;
        break;
    case 2:
        sum ^= 5;
    case 3:
        sum *= 3;
        break;
    case 4:
        sum -= leaf(n);
    case 5:
        sum <<= 1;
    }
}

// Too long for a Thumb-1 branch, which then becomes a BL.
#define LONG_BLOCK __asm__ volatile(".rept 1100\n\tnop\n\t.endr" PADDING(PADDING("\n")))
#define FOUR(text) text text text text
#define PADDING(text) FOUR(FOUR(text)) FOUR(FOUR(text)) FOUR(text)

NOIPA int branch_far(int n)
{
    for (int i = 0; i < n; i++) {
        switch (i % 6) {
        case 0:
            sum += leaf(i);
            break;
        case 1:
            sum ^= i;
            break;
        case 2:
            sum += branch_far(2);
            break;
        case 3:
            sum *= 5;
            break;
        case 4:
            if (n == 100)
                LONG_BLOCK;
        case 5:
            sum--;
        }
    }
    return n;
}

NOIPA int variadic(int count, ...)
{
    volatile int *total = __builtin_alloca(count * sizeof *total);
    va_list arguments;

    va_start(arguments, count);
    for (*total = 0; count--;)
        *total += leaf(va_arg(arguments, int));
    va_end(arguments);
    return *total;
}

NOIPA void jump_back(int depth, int builtin)
{
    if (depth)
        jump_back(depth - 1, builtin);
    else if (builtin)
        __builtin_longjmp(builtin_context, 1);
    else if (sum != 1)
        longjmp(context, 2);
    sum++;
}

NOIPA void use_longjmp(void)
{
    int jump_count = setjmp(context);

    if (jump_count == 0)
        longjmp(context, 1);
    if (jump_count == 1)
        jump_back(3, 0);
}

NOIPA void use_builtin_longjmp(int depth)
{
    if (!__builtin_setjmp(builtin_context))
        jump_back(depth, 1);
}

NOIPA void use_arithmetic_helpers(void)
{
    static volatile double reals[] = {0, 1e-310, 1.5, 1e308, __builtin_inf()};
    static volatile long long wide = -123456789012345;

    for (int i = 0; i < 5; i++) {
        double a = reals[i], b = reals[(i + 2) % 5];
        float narrow = a;
        sum += (a * b > a / b) + (a + b <= a - b) + (narrow * 3 == narrow / 7);
        sum += wide / (i + 1) + wide % 7 + sum / (i + 1) + (int)sum % (i - 9);
    }
}

NOIPA int compare(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

void on_tick(void)
{
    tail(ticks);
}

NOIPA void done(void)
{
}

// The one real violation, to show that the checker is still active.
NOIPA void violate_convention(void)
{
#ifdef __aarch64__
    __asm__ volatile("add x20, x20, #1");
#else
    __asm__ volatile(".syntax unified; adds r5, #1" ::: "cc");
#endif
}

int main(void)
{
    start_ticking();
    sum = recurse(300) + variadic(5, 1, 2, 3, 4, 5) + branch_far(14);
    for (int i = 0; i < 8; i++)
        fall_through(i);
    use_longjmp();
    use_builtin_longjmp(0);
    use_builtin_longjmp(2);
    use_arithmetic_helpers();
#ifndef __aarch64__
    char text[20];
    qsort(text, snprintf(text, sizeof text, "%x %s", sum, "sorted"), 1, compare);
#endif
    pistub_print("");
    for (unsigned last_tick = ticks + 3; ticks < last_tick;)
        tail(ticks);
    stop_ticking();
    done();
    violate_convention();
    return 0;
}
