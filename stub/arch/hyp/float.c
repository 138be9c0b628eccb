#include "arch/hyp/float.h"

#include "arch/hyp/switch.h"

static _Alignas(16) uint8_t copy[32 * FLOAT_REGISTER_SIZE];

bool float_read(unsigned index, size_t size, void *value)
{
    if (index >= sizeof copy / size)
        return false;
    float_save(copy);
    memcpy(value, &copy[index * size], size);
    return true;
}

bool float_write(unsigned index, size_t size, const void *value)
{
    if (index >= sizeof copy / size)
        return false;
    float_save(copy);
    memcpy(&copy[index * size], value, size);
    float_load(copy);
    return true;
}

void float_clear(void)
{
    memset(copy, 0, sizeof copy);
    float_load(copy);
}
