#include "backend/hypervisor/mmio_trap.h"

#include "arch/hyp/float.h"
#include "arch/hyp/guest.h"
#include "arch/hyp/report.h"
#include "arch/hyp/syndrome.h"
#include "backend/hypervisor/device_trace.h"
#include "backend/hypervisor/secondary.h"
#include "board/virtual/mmio_bus.h"
#include "board/virtual/vtimer.h"
#include "port/memory.h"

static enum fault_reason access_bus(word_t physical, bool is_write, uint32_t lanes,
                                    uint32_t *value)
{
    return device_tracer.log_access
               ? device_trace_access(physical, is_write, lanes, value)
               : mmio_bus_access(physical, is_write, lanes, value);
}

static uint64_t get_size_mask(unsigned size)
{
    return size < 8 ? (1ULL << size * 8) - 1 : UINT64_MAX;
}

// Each peripheral register is a word: a narrower access uses byte lanes of one.
static enum fault_reason access_element(word_t physical, unsigned size, bool is_write,
                                        uint64_t *value)
{
    unsigned shift = physical % 4 * 8;
    uint64_t mask = get_size_mask(size);
    uint64_t shifted = (*value & mask) << shift;
    uint32_t words[2] = {shifted, shifted >> 32};
    for (unsigned i = 0; i * 4 < size; i++) {
        enum fault_reason reason =
            access_bus((physical & -4) + i * 4, is_write, mask << shift, &words[i]);
        if (reason)
            return reason;
    }
    *value = ((uint64_t)words[1] << 32 | words[0]) >> shift & mask;
    return FAULT_NONE;
}

// Converts between a register's value and the bytes on the bus, in either direction.
static uint64_t apply_byte_order(uint64_t value, unsigned size)
{
    return is_data_big_endian(cpu->status) ? __builtin_bswap64(value) >> (64 - 8 * size)
                                           : value;
}

// A load clears the rest of a V register.
static enum fault_reason transfer_float(const struct transfer *transfer,
                                        unsigned number, word_t physical)
{
    const size_t register_size = sizeof(word_t) == 8 ? 16 : 4;
    uint64_t halves[2] = {0, 0};
    enum fault_reason reason = FAULT_NONE;

    if (is_data_big_endian(cpu->status))
        return FAULT_UNSUPPORTED_MMIO_INSN;
    if (!transfer->is_load)
        float_read(number, register_size, halves);
    for (unsigned i = 0; 8 * i < transfer->size && !reason; i++)
        reason = access_element(physical + 8 * i, MIN(transfer->size, 8),
                                !transfer->is_load, &halves[i]);
    if (transfer->is_load && !reason)
        float_write(number, register_size, halves);
    return reason;
}

static enum fault_reason transfer_general(const struct transfer *transfer,
                                          unsigned number, word_t physical)
{
    uint64_t value =
        apply_byte_order(number == XZR ? 0 : cpu->r[number], transfer->size);
    enum fault_reason reason =
        access_element(physical, transfer->size, !transfer->is_load, &value);

    if (transfer->is_load && number != XZR && !reason)
        cpu->r[number] =
            transfer_extend(transfer, apply_byte_order(value, transfer->size));
    return reason;
}

static enum fault_reason perform_transfer(const struct transfer *transfer,
                                          word_t physical)
{
    for (unsigned i = 0; i < transfer->count; i++, physical += transfer->size) {
        unsigned number = transfer->registers[i];
        enum fault_reason reason = transfer->is_float
                                       ? transfer_float(transfer, number, physical)
                                       : transfer_general(transfer, number, physical);
        if (reason)
            return reason;
    }
    cpu->r[transfer->base] += transfer->writeback;
    return FAULT_NONE;
}

// The syndrome usually describes the access, and the instruction need not be read.
static bool decode_access(word_t syndrome, struct insn *insn, struct transfer *transfer)
{
    if (!(syndrome & SYNDROME_ISV))
        return cpu_decode(insn) && decode_transfer(transfer, insn, cpu);
    *transfer = (struct transfer){.is_load = !(syndrome & SYNDROME_WRITE)};
    insn->length = syndrome & SYNDROME_32_BITS ? 4 : 2;
    insn->address = read_fault_address();
    transfer->is_signed = syndrome & SYNDROME_SIGN_EXTEND;
    transfer->is_32_bit = !(syndrome & SYNDROME_64_BIT_REGISTER);
    transfer->size = BIT(get_bits(syndrome, 23, 22));
    transfer->registers[transfer->count++] = get_bits(syndrome, 20, 16);
    return true;
}

// Nearly every access is of one little-endian word, which needs none of the above.
static bool is_plain_word_access(word_t syndrome, word_t physical)
{
    return syndrome & SYNDROME_ISV && get_bits(syndrome, 23, 22) == 2 &&
           !(syndrome & SYNDROME_SIGN_EXTEND) && get_bits(syndrome, 20, 16) != XZR &&
           physical % 4 == 0 && !is_data_big_endian(cpu->status);
}

static enum fault_reason emulate_word_access(word_t syndrome, word_t physical)
{
    word_t *general = &cpu->r[get_bits(syndrome, 20, 16)];
    uint32_t value = *general;
    enum fault_reason reason =
        access_bus(physical, syndrome & SYNDROME_WRITE, ALL_LANES, &value);

    if (reason)
        return reason;
    if (!(syndrome & SYNDROME_WRITE))
        *general = value;
    struct insn insn;
    insn.length = syndrome & SYNDROME_32_BITS ? 4 : 2;
    cpu_skip(&insn);
    return FAULT_NONE;
}

// `physical` is that of `address`, where the abort was.
static enum fault_reason emulate_access(word_t syndrome, word_t address,
                                        word_t physical)
{
    struct insn insn;
    struct transfer transfer;
    if (!decode_access(syndrome, &insn, &transfer) ||
        (insn.address != address && !cpu_translate(insn.address, false, &physical)))
        return FAULT_UNSUPPORTED_MMIO_INSN;
    if (physical & (transfer.size - 1))
        return FAULT_UNALIGNED_ACCESS;
    enum fault_reason reason = perform_transfer(&transfer, physical);
    if (!reason)
        cpu_skip(&insn);
    return reason;
}

// HPFAR has the page of a translation fault, which saves a walk of the program's
// tables.
static bool get_physical_address(word_t syndrome, word_t address, word_t *physical)
{
    if ((get_syndrome_status(syndrome) & ~3U) != FSC_TRANSLATION)
        return cpu_translate(address, false, physical);
    uint64_t page = (uint64_t)(read_hpfar() >> 4) * CPU_PAGE_SIZE;
    *physical = page | address % CPU_PAGE_SIZE;
    return page == (word_t)page;
}

static enum fault_reason handle_access(word_t syndrome, word_t address)
{
    bool is_write = syndrome & SYNDROME_WRITE;
    word_t physical;
    if (syndrome & SYNDROME_TABLE_WALK ||
        !get_physical_address(syndrome, address, &physical))
        return FAULT_TABLE_WALK;
    if (secondary_handle_write(physical) || vtimer_handle_first_access(physical))
        return FAULT_NONE;
    // Nothing that stage 2 traps is in a cache.
    if (syndrome & SYNDROME_CACHE_OPERATION) {
        cpu_skip(&(struct insn){.length = 4});
        return FAULT_NONE;
    }
    if (range_contains(memory_map.devices, physical))
        return is_plain_word_access(syndrome, physical)
                   ? emulate_word_access(syndrome, physical)
                   : emulate_access(syndrome, address, physical);
    if (range_contains(memory_map.stub, physical))
        return is_write ? FAULT_STUB_WRITE : FAULT_STUB_READ;
    return get_abort_reason(is_write);
}

bool mmio_trap_handle(word_t syndrome, struct event *event)
{
    if (device_tracer.is_full) // the instruction traps again once there is space
        return report_event(event, EVENT_SERIAL);
    word_t address = read_fault_address();
    enum fault_reason reason = handle_access(syndrome, address);
    event->vector = EXCEPTION_DATA | EXCEPTION_SYNTHETIC;
    if (syndrome & SYNDROME_WRITE)
        event->vector |= EXCEPTION_ON_WRITE;
    return reason && report_fault(event, reason, address);
}
