#include "board/virtual/vcounter.h"

#include "arch/hyp/percpu.h"
#include "arch/hyp/syndrome.h"
#include "arch/hyp/sysreg.h"
#include "port/cpu.h"

#define TIMER_ENABLE BIT(0)
#define REWIND_DIVISOR 64 // of a second: longer than a run takes on a busy emulator
#define CNTHCTL_GUEST_HAS_TIMERS (BIT(0) | BIT(1))

// The fields of a syndrome that name the register: of an MRS or MSR, of an MRC or MCR,
// and of an MRRC or MCRR.
#define SYSTEM64_FIELDS 0x3FFC1E
#define CP15_FIELDS 0xFFC1E
#define CP15_64_FIELDS 0xF001E
#define CP15(crm, op2) ((op2) << 17 | 14 << 10 | (crm) << 1)
#define SYSTEM64(crm, op2) (3 << 20 | 3 << 14 | CP15(crm, op2))
#define CP15_64(op1) ((op1) << 16 | 14 << 1)

enum counter_register {
    CNTPCT,
    CNTP_CVAL,
    CNTP_TVAL,
    CNTP_CTL
};

static const struct encoding {
    uint8_t class, name;
    uint32_t mask, fields;
} encodings[] = {
#ifdef __aarch64__
    {CLASS_SYSTEM64, CNTPCT, SYSTEM64_FIELDS, SYSTEM64(0, 1)},
    {CLASS_SYSTEM64, CNTP_TVAL, SYSTEM64_FIELDS, SYSTEM64(2, 0)},
    {CLASS_SYSTEM64, CNTP_CTL, SYSTEM64_FIELDS, SYSTEM64(2, 1)},
    {CLASS_SYSTEM64, CNTP_CVAL, SYSTEM64_FIELDS, SYSTEM64(2, 2)},
#else
    {CLASS_CP15_64, CNTPCT, CP15_64_FIELDS, CP15_64(0)},
    {CLASS_CP15, CNTP_TVAL, CP15_FIELDS, CP15(2, 0)},
    {CLASS_CP15, CNTP_CTL, CP15_FIELDS, CP15(2, 1)},
    {CLASS_CP15_64, CNTP_CVAL, CP15_64_FIELDS, CP15_64(2)},
#endif
};

static bool has_started;
static uint64_t offset; // the hardware's count less the program's
static uint64_t pause_count;
static uint64_t min_count; // the program's, before a rewind
static uint32_t
    timer_core_mask; // the cores that had a timer enabled, when last checked

static struct {
    uint64_t offset;   // as last loaded
    uint64_t deadline; // the program's CNTP_CVAL, unless `offset` is 0
} shadows[CPU_MAX_CORES];

static uint64_t read_count(void)
{
    isb(); // Beyond the model: the count may be read early, before an older read of it
    return read_cntpct();
}

void vcounter_reset(void)
{
    has_started = false;
    timer_core_mask = 0;
    min_count = 0;
    for (unsigned core = 0; core < CPU_MAX_CORES; core++)
        shadows[core].deadline = 0;
}

void vcounter_pause(void)
{
    pause_count = read_count();
    if (pause_count - offset < min_count)
        offset = pause_count - min_count;
    min_count = 0;
}

void vcounter_resume(void)
{
    offset = has_started ? offset + (read_count() - pause_count) : 0;
    has_started = true;
}

void vcounter_init_core(void)
{
    write_cnthctl(CNTHCTL_GUEST_HAS_TIMERS);
    write_cntvoff(0);
}

// The sum saturates, since the largest value is used for a deadline that never comes.
static void set_deadline(unsigned core_number, uint64_t deadline)
{
    shadows[core_number].deadline = deadline;
    write_cntp_cval(MIN(deadline, UINT64_MAX - offset) + offset);
}

uint64_t vcounter_get_paused_count(void)
{
    return has_started ? pause_count - offset : pause_count;
}

uint64_t vcounter_get_deadline(void)
{
    unsigned core_number = get_core_number();

    return shadows[core_number].offset ? shadows[core_number].deadline
                                       : read_cntp_cval();
}

void vcounter_set_deadline(uint64_t deadline)
{
    if (shadows[get_core_number()].offset)
        set_deadline(get_core_number(), deadline);
    else
        write_cntp_cval(deadline);
}

static void load_offset(unsigned core_number)
{
    set_deadline(core_number, vcounter_get_deadline());
    write_cntvoff(offset);
    write_cnthctl(offset ? 0 : CNTHCTL_GUEST_HAS_TIMERS);
    shadows[core_number].offset = offset;
    isb(); // Beyond the model: deasserts an interrupt whose deadline is ahead again
}

void vcounter_load(unsigned core_number)
{
    if (shadows[core_number].offset != offset)
        load_offset(core_number);
}

bool vcounter_has_deadlines(void)
{
    uint32_t own_bit = BIT(get_core_number());

    timer_core_mask &= ~own_bit;
    if ((read_cntp_ctl() | read_cntv_ctl()) & TIMER_ENABLE)
        timer_core_mask |= own_bit;
    return timer_core_mask;
}

static bool has_expired(uint32_t control, uint64_t deadline, uint64_t count)
{
    return control & TIMER_ENABLE && deadline <= count;
}

void vcounter_rewind(void)
{
    uint64_t count = read_count() - offset;

    if (has_expired(read_cntv_ctl(), read_cntv_cval(), count) ||
        has_expired(read_cntp_ctl(), vcounter_get_deadline(), count))
        return;
    min_count = count;
    offset += MIN(count, read_cntfrq() / REWIND_DIVISOR);
}

void vcounter_hold(void)
{
    if (!has_started)
        return;
    uint64_t count = read_count();

    offset += count - pause_count;
    pause_count = count;
    vcounter_load(get_core_number());
}

// ---- The program's accesses ----

static uint64_t read_register(enum counter_register name)
{
    uint64_t deadline = shadows[get_core_number()].deadline;

    switch (name) {
    case CNTPCT:
        return read_count() - offset;
    case CNTP_CVAL:
        return deadline;
    case CNTP_TVAL:
        return (uint32_t)(deadline - (read_count() - offset));
    default:
        return read_cntp_ctl();
    }
}

static void write_register(enum counter_register name, uint64_t value)
{
    if (name == CNTP_CTL)
        write_cntp_ctl(value);
    else if (name == CNTP_TVAL)
        set_deadline(get_core_number(), read_count() - offset + (int32_t)value);
    else
        set_deadline(get_core_number(), value);
}

static const struct encoding *find_encoding(word_t syndrome)
{
    for (unsigned i = 0; i < ARRAY_SIZE(encodings); i++) {
        if (get_syndrome_class(syndrome) == encodings[i].class &&
            (syndrome & encodings[i].mask) == encodings[i].fields)
            return &encodings[i];
    }
    return NULL;
}

bool vcounter_emulate(word_t syndrome)
{
    const struct encoding *encoding = find_encoding(syndrome);
    if (!encoding)
        return false;

    word_t zero = 0, unused = 0;
    unsigned number = get_bits(syndrome, 9, 5);
    word_t *low = number == XZR ? &zero : &cpu->r[number];
    word_t *high = encoding->class == CLASS_CP15_64
                       ? &cpu->r[get_bits(syndrome, 13, 10)]
                       : &unused;
    if (syndrome & SYNDROME_READ) {
        uint64_t value = read_register(encoding->name);
        *low = value;
        *high = value >> 32;
    } else {
        write_register(encoding->name, (uint64_t)*high << 32 | *low);
    }
    return true;
}
