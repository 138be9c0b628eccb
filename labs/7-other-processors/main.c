// One program, compiled for three processors.

// Without the attribute, the compiler would add the numbers up itself.
#define NOINLINE __attribute__((noinline))

volatile int seen;

NOINLINE int sum6(int a, int b, int c, int d, int e, int f)
{
    return a + b + c + d + e + f;
}

// Needs x and y after a call, so it must keep them where a call leaves them alone.
NOINLINE int keep(int x, int y)
{
    seen = sum6(10, 20, 30, 40, 50, 60);
    return x ^ y;
}

void _start(void)
{
    seen = keep(111, 222);
    __builtin_trap();
}
