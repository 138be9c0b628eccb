// Does what the MMU does. The low two bits of a first-level entry are 0 if it maps
// nothing, 1 for a table, whose address is in bits 10-31, and 2 for a section. Those of
// a second-level entry are 0 if it maps nothing.

#include <stdint.h>

#define NOT_MAPPED 0xFFFFFFFF

extern uint32_t level1[4096];

// Returns the physical address, or NOT_MAPPED.
uint32_t translate(uint32_t virtual_address)
{
    // Your code goes here.
    return virtual_address;
}
