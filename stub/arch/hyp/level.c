#include "arch/hyp/level.h"

#include "arch/hyp/debug.h"
#include "arch/hyp/memory.h"
#include "arch/hyp/mmu_settings.h"
#include "port/callbacks.h"

#define CRN_TLB_OPERATIONS 8

#define CPTR_TRAP_FLOAT 0x80008C00U // and CPACR
#define MDCR_TRAPS 0xF60U
#define CNTHCTL_TIMER_ACCESS (BIT(0) | BIT(1))
#define CNTHP_ENABLE BIT(0)
// These only strengthen cache maintenance and barriers, or disable HVC.
#define HCR_HARMLESS (HCR_SET_WAY_CLEANS | 0xE00U | BIT(29))
#define SCR_ROUTING_AND_TRAPS 0x300EU
#define SCR_FIRMWARE (0x1B1U | SCR_GUEST_STATE)

#define NUMBER(crn, crm, op2) ((crn) << 7 | (crm) << 3 | (op2))
#define NUMBER_CASE(name, ...) \
    case NUMBER(__VA_ARGS__):  \
        return LEVEL_##name;

static void print_notice(const char *text)
{
    callbacks.print_message("%s", text);
    callbacks.flush_console();
}

bool level_must_step(void)
{
    return !debug_support.has_breakpoints && level_is_virtual();
}

// ---- Registers ----

void level_reset(bool has_el3)
{
    word_t *el2 = level_get_registers(2), *el3 = level_get_registers(3);

    *level_get_state() = (struct level_state){.has_el3 = has_el3};
    el2[LEVEL_SCTLR] = el3[LEVEL_SCTLR] = HSCTLR_RESERVED;
    el2[LEVEL_CPTR] = HCPTR_TRAP_NOTHING;
    el2[LEVEL_CNTHCTL] = CNTHCTL_TIMER_ACCESS;
    el2[LEVEL_VPIDR] = read_midr();
    el2[LEVEL_VMPIDR] = read_mpidr();
    el3[LEVEL_HCR] = has_el3 ? 0 : SCR_FIRMWARE;
    write_vpidr(read_midr());
    write_vmpidr(read_mpidr());
    level_flush_translations();
}

static enum level_register find_register(unsigned crn, unsigned crm, unsigned op2)
{
    switch (NUMBER(crn, crm, op2)) {
        VISIBLE_LEVEL_REGISTERS(NUMBER_CASE)
        HIDDEN_LEVEL_REGISTERS(NUMBER_CASE)
    default:
        return LEVEL_REGISTER_COUNT;
    }
}

static bool write_register(unsigned level, enum level_register index, word_t value)
{
    // The stub uses the HYP timer and the counter's offset itself.
    if ((index == LEVEL_CNTHP_CTL && value & CNTHP_ENABLE) ||
        (index == LEVEL_CNTVOFF && value) ||
        (index == LEVEL_CPTR && value & CPTR_TRAP_FLOAT))
        return false;
    level_get_registers(level)[index] = value;
    if (index == LEVEL_VPIDR)
        write_vpidr(value);
    else if (index == LEVEL_VMPIDR)
        write_vmpidr(value);
    else if (index == LEVEL_SCTLR || (index >= LEVEL_TTBR0 && index <= LEVEL_MAIR))
        level_flush_translations();
    return true;
}

bool level_access_register(unsigned level, unsigned crn, unsigned crm, unsigned op2,
                           bool is_read, word_t *value)
{
    enum level_register index = find_register(crn, crm, op2);

    if (crn == CRN_TLB_OPERATIONS && !is_read) {
        level_flush_translations();
        return true;
    }
    if (index == LEVEL_REGISTER_COUNT)
        return false;
    if (is_read)
        *value = level_get_registers(level)[index];
    return is_read || write_register(level, index, *value);
}

void level_write_frequency(word_t value)
{
    if (value != read_cntfrq())
        print_notice(
            "The stub cannot write CNTFRQ, which keeps the firmware's value.\n");
}

// EL2 has no effect on the Secure state.
bool level_allows_drop(void)
{
    const word_t *el2 = level_get_registers(2);
    word_t scr = level_get_registers(3)[LEVEL_HCR];

    if ((scr & (SCR_ROUTING_AND_TRAPS | SCR_GUEST_STATE)) != SCR_GUEST_STATE)
        return false;
    // The upper half of HCR_EL2 is RES0 on these cores, apart from stage 2's controls.
    return !(scr & SCR_NON_SECURE) ||
           (((uint32_t)el2[LEVEL_HCR] & ~HCR_HARMLESS) == HCR_GUEST_STATE &&
            !(el2[LEVEL_MDCR] & MDCR_TRAPS) && (HCR_GUEST_STATE || !el2[LEVEL_HSTR]) &&
            (el2[LEVEL_CNTHCTL] & CNTHCTL_TIMER_ACCESS) == CNTHCTL_TIMER_ACCESS);
}

// Instruction caches may be indexed by virtual address.
void level_flush_translations(void)
{
    invalidate_tlbs();
    // Beyond the model: its instruction cache has physical tags and indices.
    invalidate_instruction_caches();
}

// ---- Programs that never drop ----

bool level_may_assume_el1(void)
{
    return get_exception_level(cpu->status) == 2 && !level_get_state()->is_aware;
}

bool level_try_implicit_drop(void)
{
    if (!level_may_assume_el1())
        return false;
    move_to_el1();
    level_flush_translations();
    print_notice("The firmware starts a kernel in " EL2_NAME
                 ". This one never leaves it,"
                 " yet needs " EL1_NAME ",\nso it may fail without the debugger."
                 " Continuing in " EL1_NAME ".\n");
    return true;
}

// Stage 2 and the comparators catch them, so none needs a trap instruction.
bool cpu_is_sensitive_insn(const struct insn *insn)
{
    (void)insn;
    return false;
}
