// Values of every integer kind, which change in each iteration of a repeated loop.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITERATION_COUNT 8

struct __attribute__((packed)) record {
    signed char tiny;
    int64_t wide; // unaligned
    uint16_t half;
    int low : 5;
    unsigned high : 11;
};

struct node {
    struct node *next;
    const char *name;
};

enum colour {
    RED,
    GREEN,
    BLUE,
};

struct record record;
struct node last = {NULL, "last"}, first = {&last, "first"};
short table[ITERATION_COUNT] = {3, -1, 4, -1, 5, -9, 2, 6};

__attribute__((noipa)) void probe(int i, struct node *node)
{
    volatile int64_t big = -record.wide;
    volatile int local = i - 4;
    volatile unsigned mask = 0x80000001U << i % 2;
    volatile enum colour colour = i % 3;
    volatile bool odd = i & 1;
    __asm__ volatile("probed: nop" : : "r"(i), "r"(node) : "memory");
    (void)big, (void)local, (void)mask, (void)colour, (void)odd;
}

__attribute__((noipa)) void loop_done(void)
{
}

int main(void)
{
    for (;;) {
        for (int i = 0; i < ITERATION_COUNT; i++) {
            int64_t big = (i - 3) * 0x123456789;
            record = (struct record){i * 50, -big, i * 9000, i * 5, i * 290};
            probe(i, i == 5 ? NULL : i % 2 ? &first : &last);
        }
        loop_done();
    }
}
