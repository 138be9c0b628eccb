#include <stdint.h>

#define NOT_MAPPED 0xFFFFFFFF

extern uint32_t level1[4096];

// Returns the physical address, or NOT_MAPPED.
uint32_t translate(uint32_t virtual_address)
{
    uint32_t entry = level1[virtual_address >> 20];

    if ((entry & 3) == 0)
        return NOT_MAPPED;
    if ((entry & 3) == 2)
        return (entry & 0xFFF00000) | (virtual_address & 0xFFFFF);
    const uint32_t *table = (const uint32_t *)(entry & 0xFFFFFC00);
    entry = table[virtual_address >> 12 & 0xF];
    if ((entry & 3) == 0)
        return NOT_MAPPED;
    return (entry & 0xFFFFF000) | (virtual_address & 0xFFF);
}
