#include "features/common/memory_crc.h"

#include "base/crc.h"
#include "target/memory.h"

bool compute_memory_crc(word_t address, word_t size, uint32_t *crc)
{
    static _Alignas(word_t) uint8_t buffer[CPU_PAGE_SIZE];

    *crc = CRC_INITIAL;
    for (word_t offset = 0, chunk_size; offset < size; offset += chunk_size) {
        chunk_size = MIN(size - offset, sizeof buffer);
        if (memory_read_ram(address + offset, buffer, chunk_size) != chunk_size)
            return false;
        *crc = crc_update(*crc, buffer, chunk_size);
    }
    return true;
}
