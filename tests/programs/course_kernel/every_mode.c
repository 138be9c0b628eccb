// Keeps values in every mode's registers, with FIQ masked all the while.

#include "kernel.h"

void every_mode(void)
{
    uint32_t values[20] = {0};

    record_result(get_cpsr() & 0x1FF);
    fill_banks();
    checkpoint();
    read_banks(values);
    for (int i = 0; i < 20; i++)
        record_result(values[i] & 0x1FF);
}
