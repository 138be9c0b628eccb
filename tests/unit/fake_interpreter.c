#include "fake_interpreter.h"

#include "fake_target.h"
#include "port/memory.h"

enum opcode {
    OPCODE_SUB = 2,
    OPCODE_ADD = 4,
    OPCODE_CMP = 10,
    OPCODE_MOV = 13,
};

static bool is_exclusive;

void fake_clear_exclusive_monitor(void)
{
    is_exclusive = false;
}

static uint32_t get_operand(unsigned number)
{
    return number == PC ? cpu->pc + 8 : cpu->r[number];
}

// The decoder has already computed any value for PC.
static void set_register(unsigned number, uint32_t value)
{
    if (number != PC)
        cpu->r[number] = value;
}

static void compare_operands(uint32_t left, uint32_t right)
{
    int32_t difference;
    uint32_t overflow =
        __builtin_sub_overflow((int32_t)left, (int32_t)right, &difference);
    uint32_t flags = (difference < 0) << 3 | !difference << 2 | (left >= right) << 1;

    cpu->status = (cpu->status & 0x0FFFFFFF) | (flags | overflow) << 28;
}

static void process_data(uint32_t bits)
{
    uint64_t doubled = get_bits(bits, 7, 0) * 0x100000001ULL; // so a shift rotates it
    uint32_t left = get_operand(get_bits(bits, 19, 16));
    uint32_t right = bits & BIT(25) ? doubled >> 2 * get_bits(bits, 11, 8)
                                    : get_operand(get_bits(bits, 3, 0));
    unsigned destination = get_bits(bits, 15, 12);
    enum opcode opcode = get_bits(bits, 24, 21);

    if (IS_MRS(bits)) // it shows the real mode, unless the stub emulates it
        set_register(destination, (cpu->status & ~MODE_MASK) | MODE_USER);
    else if (opcode == OPCODE_CMP)
        compare_operands(left, right);
    else if (opcode == OPCODE_MOV)
        set_register(destination, right);
    else if (opcode == OPCODE_ADD || opcode == OPCODE_SUB)
        set_register(destination, opcode == OPCODE_ADD ? left + right : left - right);
}

// Moves `size` bytes between register `number` and memory. False on an abort.
static bool transfer_register(unsigned number, bool is_load, word_t address,
                              size_t size)
{
    uint32_t value = is_load ? 0 : get_operand(number);
    word_t physical;

    if (address % size || !cpu_translate(address, !is_load, &physical))
        return false;
    if (is_program_ram(physical)) {
        memcpy(is_load ? &value : (void *)physical, is_load ? (void *)physical : &value,
               size);
    } else if (size != 4 || !range_contains(memory_map.devices, physical) ||
               !(is_load ? cpu_read_device(physical, &value)
                         : cpu_write_device(physical, value))) {
        return false;
    }
    if (is_load)
        set_register(number, value);
    return true;
}

static bool transfer_multiple(const struct insn *insn)
{
    word_t address = insn->address;

    for (unsigned number = 0; number <= PC; number++) {
        if (!(insn->bits & BIT(number)))
            continue;
        if (!transfer_register(number, insn->flags & INSN_LOAD, address, 4))
            return false;
        address += 4;
    }
    return true;
}

static bool store_exclusive(const struct insn *insn)
{
    if (is_exclusive &&
        !transfer_register(insn->exclusive.first, false, insn->address, 4))
        return false;
    set_register(insn->exclusive.result, !is_exclusive);
    is_exclusive = false;
    return true;
}

static void write_back_base(uint32_t bits, uint32_t offset)
{
    unsigned base = get_bits(bits, 19, 16);

    set_register(base, get_operand(base) + (bits & BIT(23) ? offset : -offset));
}

static bool access_memory(const struct insn *insn)
{
    uint32_t bits = insn->bits;
    bool is_load = insn->flags & INSN_LOAD;
    bool is_multiple = get_bits(bits, 27, 25) == 4;
    bool is_single = get_bits(bits, 27, 25) == 2;

    if (insn->flags & INSN_EXCLUSIVE && !is_load)
        return store_exclusive(insn);
    is_exclusive |= (insn->flags & INSN_EXCLUSIVE) != 0;
    if (is_multiple ? !transfer_multiple(insn)
                    : !transfer_register(get_bits(bits, 15, 12), is_load, insn->address,
                                         MIN(insn->size, 4)))
        return false;
    if (is_multiple && bits & BIT(21))
        write_back_base(bits, insn->size);
    if (is_single && !(bits & BIT(24))) // post-indexed
        write_back_base(bits, get_bits(bits, 11, 0));
    return true;
}

bool fake_interpret(const struct insn *insn, struct event *event)
{
    bool is_arm = !(cpu->status & CPSR_THUMB);

    if (is_arm && insn->size && !access_memory(insn)) {
        *event = (struct event){EVENT_FAULT,
                                insn->flags & INSN_LOAD ? FAULT_READ : FAULT_WRITE,
                                insn->address, FAKE_FAULT_VECTOR};
        return false;
    }
    if (is_arm && !insn->size && get_bits(insn->bits, 27, 26) == 0)
        process_data(insn->bits);
    if (insn->flags & INSN_CALL)
        cpu->r[LR] = cpu_get_code_address() + insn->length;
    cpu_jump(insn->next);
    return true;
}
