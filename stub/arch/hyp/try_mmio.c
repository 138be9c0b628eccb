#include "arch/hyp/try_mmio.h"

#include "arch/hyp/switch.h"
#include "drivers/mmio.h"

static void read_word(word_t offset, word_t destination)
{
    *(uint32_t *)destination = mmio_read(offset);
}

static void write_word(word_t offset, word_t value)
{
    mmio_write(offset, value);
}

bool mmio_try_read(word_t offset, uint32_t *value)
{
    return hyp_try_call(offset, (word_t)value, read_word);
}

bool mmio_try_write(word_t offset, uint32_t value)
{
    return hyp_try_call(offset, value, write_word);
}
