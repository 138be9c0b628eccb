// A hash of PC and the general registers, to detect a program that makes no progress.
#pragma once

#include "port/cpu.h"

static inline word_t hash_registers(void)
{
    word_t hash = cpu->pc;

    for (unsigned number = 0; number < cpu_info.general_count; number++)
        hash = hash * 31 + cpu->r[number];
    return hash;
}
