#include "control/program.h"

#include "control/backup.h"
#include "control/handler.h"
#include "control/hooks.h"
#include "port/board.h"
#include "port/cpu.h"
#include "port/memory.h"
#include "target/patch.h"
#include "target/stop.h"
#include "transport/console.h"

static const char incomplete_load_error[] =
    "The last load was not completed. Load the program again.";
static const char size_error[] =
    "The program is larger than the stub's backup, so it cannot be restarted. "
    "Load it again.";

static struct segment_list segments; // empty during a load
static word_t entry_address;
static bool is_backed_up;
static bool has_started, is_modified; // since the last load or restart
static const char *block_reason;

static void reset_cpu(struct range image)
{
    memory_map.image = image;
    cpu_reset(entry_address);
    handler_reset();
    hooks_on_change(CHANGE_RESET);
    patch_reset_tags();
    console_reset_line();
    stop_with_trap();
    has_started = false;
}

// Also stops DMA and disables the MMU, so that RAM keeps what is written next.
static void reset_machine(void)
{
    board_reset();
    reset_cpu((struct range){0, 0});
}

static void save_program(void)
{
    is_backed_up = backup_save_program(&segments);
    is_modified = false;
    block_reason = NULL;
}

void program_init(word_t end, word_t entry)
{
    word_t start = memory_map.load_address;

    cpu_reset(entry);
    backup_save_firmware_data();
    program_end_load(&(struct segment_list){1, {{start, end - start}}}, entry);
}

bool program_may_occupy(struct range range)
{
    return range.start >= memory_map.ram.start &&
           range.start < memory_map.arm_ram_end &&
           range.size <= memory_map.arm_ram_end - range.start;
}

void program_begin_load(void)
{
    reset_machine();
    backup_restore_firmware_data();
    backup_discard_program();
    segments.count = 0;
    program_block(incomplete_load_error);
}

void program_end_load(const struct segment_list *new_segments, word_t entry)
{
    segments = *new_segments;
    save_program();
    program_set_entry(entry);
}

void program_extend(const struct segment_list *new_segments)
{
    for (size_t i = 0; i < new_segments->count; i++)
        segment_list_add(&segments, new_segments->ranges[i]);
    save_program();
    memory_map.image = backup_get_image();
    hooks_on_change(CHANGE_RESET);
}

struct range program_get_mirrored_segment(void)
{
    struct range first = segments.ranges[0];
    bool is_mirrored = range_contains(backup_get_image(), get_segment_end(first) - 1);

    return is_mirrored ? first : (struct range){0, 0};
}

void program_set_entry(word_t entry)
{
    entry_address = entry;
    reset_cpu(backup_get_image());
}

word_t program_get_entry(void)
{
    return entry_address;
}

const char *program_get_restart_error(void)
{
    if (!segments.count)
        return incomplete_load_error;
    return is_modified && !is_backed_up ? size_error : NULL;
}

void program_restart(void)
{
    reset_machine();
    block_reason = program_get_restart_error();
    if (!block_reason && is_modified) {
        backup_restore_firmware_data();
        backup_restore_program(&segments);
        is_modified = false;
    }
    reset_cpu(backup_get_image());
}

void program_block(const char *reason)
{
    block_reason = reason;
}

bool program_prepare_run(void)
{
    if (block_reason) {
        console_printf("%s\n", block_reason);
        console_flush();
        return false;
    }
    has_started = is_modified = true;
    return true;
}

bool program_has_started(void)
{
    return has_started;
}

void program_note_write(void)
{
    is_modified = true;
}
