// What every part of the stub needs. The stub has no C library, and on the board
// the string functions below are its private copies (base/string.c).
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A register's value or an address: 32 or 64 bits, like the CPU.
typedef uintptr_t word_t;
#define NO_ADDRESS (~(word_t)0) // no aligned word or instruction is there

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BIT(n) (1U << (n))

// Bits `high` to `low` of `value`, as the manuals write them.
static inline uint32_t get_bits(uint32_t value, unsigned high, unsigned low)
{
    return value << (31 - high) >> (31 - high + low);
}

// Whether `value` is in [center - distance, center + distance), modulo the word size.
static inline bool is_within(word_t value, word_t center, word_t distance)
{
    return value - center + distance < 2 * distance;
}

void *memcpy(void *destination, const void *source, size_t size);
void *memset(void *destination, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);
