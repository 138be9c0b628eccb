// A sample of the constructs from which compilers and libraries generate branches.
#include <stdint.h>

volatile int seed = 3;
volatile int64_t sink;

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__attribute__((noinline)) static int by_table(int choice, int x)
{
    switch (choice) {
    case 0:
        return x + seed;
    case 1:
        return x * seed;
    case 2:
        return x > seed ? x - 7 : x ^ 5;
    case 3:
        return x / seed;
    case 4:
        return fibonacci(seed);
    case 5:
        return x << seed;
    case 6:
        return -x;
    default:
        return x;
    }
}

static int (*volatile by_pointer)(int, int) = by_table;

#ifdef __aarch64__ // which has libgcc but no C library
static void use_libraries(void)
{
    for (int i = 1; i <= 6; i++) {
        long double real = (long double)sink / (seed + i) + 0.5L;
        sink = (int64_t)(((__int128)(real * real) << 70) % (sink + i) + 1000 * i);
    }
}
#else
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

static void use_libraries(void)
{
    static jmp_buf context;
    char text[16];
    if (!setjmp(context))
        longjmp(context, 1);
    qsort(text, snprintf(text, sizeof text, "%d", (int)sink), 1, compare);
    sink = (int64_t)(strtol(text, NULL, 10) * 1.5 / seed) / seed;
}
#endif

int main(void)
{
    int x = 100;
    for (int choice = 0; choice < 8; choice++)
        x = by_pointer(choice, x) + 40;
    sink = x;
    use_libraries();
    return 0;
}
