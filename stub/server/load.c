#include "server/load.h"

#include "control/program.h"
#include "control/run.h"
#include "linker/memory_map.h"
#include "port/cpu.h"
#include "server/write_log.h"
#include "target/memory.h"

#define MAX_SCALAR_SIZE 8
#define ELF_MAGIC 0x464C457F

static enum {
    IDLE,
    WRITING,
    WRITTEN, // GDB has read registers, as it does after an assignment or before a write
    LOADED,  // GDB may still write the entry point's Thumb bit
} state;

// A sequence of writes in order of address, with no other packet between them.
static struct {
    struct segment_list segments;
    word_t end_address;
    bool has_block;          // a write too large for an assignment to a scalar
    bool has_unmapped_write; // which is only in the log
    bool has_unlogged_write; // which the reset may undo, or DMA may have
} writes;

// PC and the status register, as GDB has them cached. It writes only one that changes.
static word_t requested_entry, previous_status;
static bool has_monitor_command_run; // since GDB last read them
static bool is_load_announced;

static void record_gdb_registers(void)
{
    requested_entry = cpu_get_code_address();
    previous_status = cpu->status;
    has_monitor_command_run = false;
}

static bool is_writing(void)
{
    return state == WRITING || state == WRITTEN;
}

static bool is_written(word_t address)
{
    return segment_list_contains(&writes.segments, address);
}

// The firmware loads an image at the load address, or at 0 with kernel_old=1.
static bool has_image_start(void)
{
    return is_written(memory_map.load_address) ||
           (writes.has_block && is_written(memory_map.ram.start));
}

static bool is_mapped_to_ram(struct range range)
{
    word_t physical;

    // A packet's bytes lie in two pages at most.
    return translate_to_program_ram(range.start, &physical) &&
           translate_to_program_ram(get_segment_end(range) - 1, &physical);
}

// Whether the image begins with a branch to start-up code other than its entry. A
// linked stub's installer, which follows STUB_MAGIC, must not run a second time.
static bool branches_past_entry(void)
{
    static struct cpu_state start;
    struct insn insn;
    uint32_t previous_word;

    start.pc = memory_map.load_address;
    return is_written(start.pc) && cpu_info.decode(&insn, &start, &cpu_machine) &&
           insn.flow == FLOW_BRANCH && insn.target != requested_entry &&
           memory_read(insn.target - 4, &previous_word, 4) == 4 &&
           previous_word != STUB_MAGIC;
}

// LLDB loads whole segments, and a linker may begin one at 0 with the ELF's headers.
static bool has_code_at_zero(void)
{
    uint32_t word;

    return is_written(memory_map.ram.start) &&
           !(memory_read(memory_map.ram.start, &word, 4) == 4 && word == ELF_MAGIC);
}

// The firmware starts an image at its first byte, so the ELF's entry is often wrong.
// But the default linker script puts the C library's _init there.
static word_t choose_entry(void)
{
    if (has_code_at_zero())
        return memory_map.ram.start;
    if (is_written(requested_entry) && !branches_past_entry())
        return requested_entry;
    return is_written(memory_map.load_address) ? memory_map.load_address
                                               : writes.segments.ranges[0].start;
}

static void replace_program(void)
{
    has_monitor_command_run = false;
    program_begin_load();
    write_log_replay();
    if (writes.has_unlogged_write) {
        program_set_entry(choose_entry());
        program_block("That load was too large for the stub to keep across the reset. "
                      "Load the program again.");
    } else {
        program_end_load(&writes.segments, choose_entry());
    }
    state = LOADED;
}

// GDB has written no PC, and the program is on its entry point. The writes are then a
// load or a `restore`, and so are added to the program instead of replacing it.
static void extend_program(void)
{
    if (program_has_started()) {
        program_restart();
        write_log_replay();
    }
    if (writes.has_unlogged_write)
        program_begin_load();
    else
        program_extend(&writes.segments);
    if (branches_past_entry())
        program_set_entry(memory_map.load_address);
}

// The writes were no load, so those that are only in the log are lost.
static void discard_writes(void)
{
    if (writes.has_unmapped_write)
        program_block("A write to unmapped memory was accepted as part of a load, "
                      "which was not completed. Load the program, or restart it.");
    state = IDLE;
}

static void abort_load(void)
{
    program_block("A load was not completed. Load the program, or restart it.");
    state = IDLE;
    is_load_announced = false;
}

// No write of an entry point has followed the writes.
static void end_writes(void)
{
    bool is_assignment = state == WRITTEN && !writes.has_block;

    if (!is_writing())
        return;
    if (is_load_announced && has_image_start()) {
        abort_load();
    } else if (!is_assignment && cpu_get_code_address() == program_get_entry() &&
               is_written(cpu->pc)) {
        extend_program();
        state = LOADED;
    } else {
        discard_writes();
    }
}

static void log_write(struct range range, const uint8_t *bytes)
{
    if (state != WRITING || range.start < writes.end_address) {
        end_writes();
        memset(&writes, 0, sizeof writes);
        write_log_clear();
        // GDB still has the registers from before a `monitor reset`.
        if (!has_monitor_command_run || program_has_started())
            record_gdb_registers();
        state = WRITING;
    }
    segment_list_add(&writes.segments, range);
    writes.end_address = get_segment_end(range);
    writes.has_block |= range.size > MAX_SCALAR_SIZE;
    // Before the program starts, a reset changes only the memory below the load
    // address.
    if (!write_log_append(range, bytes))
        writes.has_unlogged_write |=
            program_has_started() || range.start < memory_map.load_address;
}

void load_note_packet(const struct request *request)
{
    struct request rest = *request;

    if (has_monitor_command_run && request_accept_any(&rest, "g ? vRun Qpistub.gdb"))
        record_gdb_registers();
    rest = *request;
    // Between GDB's packets, the helper changes the baud rate and tests it with
    // qpistub.
    if (request_accept_any(&rest, "X M P Qpistub.gdb Qpistub.baud") ||
        (request_accept(&rest, "qpistub") && request_is_complete(&rest)))
        return;
    if (request_accept_any(&rest, "g p")) {
        state = state == WRITING ? WRITTEN : state;
        return;
    }
    end_writes();
    state = IDLE;
    is_load_announced &= !request_accept(&rest, "qSupported");
    if (request_accept(&rest, "qRcmd") && program_has_started()) {
        record_gdb_registers();
        has_monitor_command_run = true;
    }
}

void load_handle_notice(enum load_notice notice)
{
    if (notice == LOAD_BEGINS)
        end_writes();
    else if (is_writing() && notice == LOAD_HAS_ENDED)
        replace_program();
    else if (is_writing())
        discard_writes();
    state = IDLE;
    is_load_announced = notice == LOAD_BEGINS;
}

bool load_write_memory(word_t address, const uint8_t *bytes, word_t size)
{
    struct range range = {address, size};

    if (!size || control_is_running()) // the result of a File-I/O call is not a load
        return memory_write(address, bytes, size);
    if (program_may_occupy(range)) {
        log_write(range, bytes);
        // The old program's page tables may not map the new one, or may be overwritten.
        if (has_image_start() && !is_mapped_to_ram(range)) {
            writes.has_unmapped_write = true;
            return true;
        }
    }
    program_note_write();
    if (memory_write(address, bytes, size))
        return true;
    if (state == WRITING && has_image_start() && size > MAX_SCALAR_SIZE)
        abort_load();
    return false;
}

// Whether a write of `pc` that follows the writes ends a load. Otherwise it belongs to
// `jump`, `call` or an assignment.
static bool is_entry_point(word_t pc)
{
    if (writes.has_block)
        return is_written(pc) || has_image_start();
    return is_written(pc) &&
           (pc == memory_map.load_address || pc == memory_map.ram.start);
}

bool load_try_set_entry(unsigned number, word_t value)
{
    if (is_writing() && number == cpu_info.pc_number && is_entry_point(value)) {
        requested_entry = value | (requested_entry & 1);
        replace_program();
        return true;
    }
    if (is_writing() && is_load_announced && has_image_start())
        replace_program(); // PC needed no change, but the status register does
    end_writes();
    bool is_thumb_bit = state == LOADED && number == cpu_info.status_number &&
                        cpu_info.thumb_bit &&
                        value == (previous_status ^ cpu_info.thumb_bit);
    state = IDLE;
    if (is_thumb_bit) {
        requested_entry ^= 1;
        program_set_entry(choose_entry());
    }
    return is_thumb_bit;
}
