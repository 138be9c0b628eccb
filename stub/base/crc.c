#include "base/crc.h"

#define POLYNOMIAL 0x04C11DB7U

static uint32_t table[256];

static void fill_table(void)
{
    for (uint32_t byte = 0; byte < ARRAY_SIZE(table); byte++) {
        uint32_t crc = byte << 24;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & BIT(31) ? POLYNOMIAL : 0);
        table[byte] = crc;
    }
}

uint32_t crc_update(uint32_t crc, const void *bytes, size_t size)
{
    if (!table[1])
        fill_table();
    for (size_t i = 0; i < size; i++)
        crc = crc << 8 ^ table[crc >> 24 ^ ((const uint8_t *)bytes)[i]];
    return crc;
}
