// Detecting GDB's `load` from its writes to memory and to PC.
#include "support/client.h"

#define FAR_DATA 0x20000 // beyond the part of RAM that the backup can mirror

// Leaves a program that has run for one instruction, with r0 = 1.
static void boot_and_step(void)
{
    BOOT(MOV(0, 1), SPIN);
    assert_trap("s", 0x11004);
}

static void write_new_program(void)
{
    const uint32_t program[] = {NOP, NOP, MOV(1, 2), BKPT};

    write_memory(0x11000, program, sizeof program);
}

TEST(a_load_resets_the_machine_and_sets_the_entry_point)
{
    boot_and_step();
    write_new_program();
    write_register(PC, 0x11008);
    assert_int_equal(fake_board.reset_count, 1);
    assert_register(0, 0);
    assert_trap("c", 0x1100C);
    assert_register(1, 2);
}

TEST(a_restart_restores_every_loaded_section_and_the_entry_point)
{
    boot_and_step();
    write_new_program();
    write_word(DATA, 0x1234);
    write_register(PC, 0x11008);
    assert_trap("c", 0x1100C);
    write_word(DATA, 0);
    assert_trap("vRun;", 0x11008);
    assert_int_equal(read_word(DATA), 0x1234);
}

TEST(a_load_needs_no_write_to_pc_if_the_program_is_on_its_entry_point)
{
    BOOT(SPIN);
    write_new_program();
    assert_trap("c", 0x1100C);
    write_word(0x11008, 0);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11008), MOV(1, 2));
}

TEST(such_a_load_resets_a_program_that_has_returned_to_its_entry_point)
{
    BOOT(MOV(0, 1), B(-1));
    assert_trap("s", 0x11004);
    assert_trap("s", 0x11000);
    write_new_program();
    assert_trap("c", 0x1100C);
    assert_register(0, 0);
}

TEST(an_entry_point_outside_the_program_becomes_its_first_byte)
{
    boot_and_step();
    write_new_program();
    write_register(PC, 0x20000);
    assert_register(PC, 0x11000);
}

TEST(a_write_of_the_thumb_bit_makes_a_thumb_entry_point)
{
    boot_and_step();
    write_new_program();
    write_register(PC, 0x11008);
    write_register(CPSR, MODE_SVC | CPSR_THUMB);
    assert_trap("vRun;", 0x11008);
    assert_register(CPSR, MODE_SVC | CPSR_THUMB);
}

TEST(the_thumb_bit_is_relative_to_the_status_from_before_a_monitor_reset)
{
    boot_and_step();
    write_register(CPSR, MODE_SVC | CPSR_THUMB | BIT(31));
    assert_monitor_ok("reset halt");
    write_new_program();
    write_register(PC, 0x11008);
    write_register(CPSR, MODE_SVC | BIT(31));
    assert_register(CPSR, MODE_SVC);
    assert_register(PC, 0x11008);
}

TEST(another_register_written_after_a_load_keeps_its_value)
{
    boot_and_step();
    write_new_program();
    write_register(3, 7);
    assert_register(3, 7);
}

TEST(a_later_write_to_pc_is_only_a_jump)
{
    boot_and_step();
    write_new_program();
    write_register(PC, 0x11000);
    assert_trap("s", 0x11004);
    write_register(PC, 0x11008);
    assert_trap("vRun;", 0x11000);
}

TEST(the_previous_program_restarts_after_an_interrupted_load)
{
    boot_and_step();
    write_new_program();
    assert_trap("?", 0x11004);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11000), MOV(0, 1));
}

TEST(an_assignment_at_the_load_address_is_not_a_load)
{
    boot_and_step();
    write_word(0x11000, NOP);
    assert_register(0, 1);
    assert_int_equal(fake_board.reset_count, 0);
}

TEST(a_tiny_section_followed_by_another_is_a_load)
{
    boot_and_step();
    write_word(0x11000, NOP);
    write_word(0x11004, BKPT);
    write_register(PC, 0x11000);
    assert_register(0, 0);
    assert_int_equal(read_word(0x11000), NOP);
    assert_int_equal(fake_board.reset_count, 1);
}

TEST(a_tiny_section_followed_by_pc_is_a_load)
{
    boot_and_step();
    write_word(0x11000, SPIN);
    write_register(PC, 0x11000);
    assert_register(0, 0);
    assert_int_equal(fake_board.reset_count, 1);
}

TEST(a_load_restores_the_memory_below_the_load_address)
{
    boot_and_step();
    write_word(FAKE_RAM, 0x1234);
    assert_trap("s", 0x11004);
    write_new_program();
    write_register(PC, 0x11000);
    assert_int_equal(read_word(FAKE_RAM), 0);
}

TEST(a_restart_restores_sections_below_the_load_address_and_beyond_the_mirror)
{
    const uint32_t addresses[] = {FAKE_RAM + 0x800, FAR_DATA, FAR_DATA + 0x1000};

    boot_and_step();
    write_word(addresses[0], addresses[0]);
    write_new_program();
    write_word(addresses[1], addresses[1]);
    write_word(addresses[2], addresses[2]);
    write_register(PC, 0x11000);
    for (size_t i = ARRAY_SIZE(addresses); i--;)
        write_word(addresses[i], 0);
    assert_monitor_ok("reset");
    for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
        assert_int_equal(read_word(addresses[i]), addresses[i]);
}

TEST(a_restart_restores_more_sections_than_the_stub_has_segments)
{
    BOOT(SPIN);
    write_new_program();
    for (uint32_t i = 1; i < 20; i++)
        write_word(0x11000 + 0x180 * i, i);
    write_register(PC, 0x11008);
    for (uint32_t i = 1; i < 20; i++)
        write_word(0x11000 + 0x180 * i, 0);
    assert_trap("vRun;", 0x11008);
    for (uint32_t i = 1; i < 20; i++)
        assert_int_equal(read_word(0x11000 + 0x180 * i), i);
}

TEST(a_program_may_be_linked_above_the_load_address)
{
    const uint32_t program[] = {NOP, NOP, BKPT};

    boot_and_step();
    write_memory(FAR_DATA, program, sizeof program);
    write_register(PC, FAR_DATA + 4);
    assert_register(0, 0);
    assert_trap("c", FAR_DATA + 8);
    assert_trap("vRun;", FAR_DATA + 4);
}

TEST(an_image_linked_at_the_start_of_ram_starts_there)
{
    boot_and_step();
    write_word(FAKE_RAM, B(0x402));
    write_new_program();
    write_register(PC, 0x11000);
    assert_trap("s", 0x11008);
    assert_trap("vRun;", FAKE_RAM);
    assert_trap("s", 0x11008);
}

TEST(dma_before_the_reset_does_not_change_the_loaded_bytes)
{
    boot_and_step();
    write_new_program();
    *(uint32_t *)0x11008 = 0;
    write_register(PC, 0x11000);
    assert_int_equal(read_word(0x11008), MOV(1, 2));
}

TEST(restore_neither_resets_the_machine_nor_changes_a_restart)
{
    boot_and_step();
    write_new_program();
    assert_trap("c", 0x1100C);
    assert_register(0, 1);
    assert_int_equal(fake_board.reset_count, 0);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11000), MOV(0, 1));
}

TEST(restore_on_the_entry_point_keeps_the_registers_and_the_rest_of_the_program)
{
    BOOT(NOP, NOP, NOP, BKPT, 0x1234);
    write_register(0, 7);
    write_new_program();
    assert_trap("c", 0x1100C);
    assert_register(0, 7);
    write_word(0x11010, 0);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11010), 0x1234);
}

TEST(a_jump_straight_after_a_load_is_not_the_entry_point)
{
    boot_and_step();
    write_new_program();
    write_register(PC, 0x11000);
    write_register(PC, 0x11008);
    assert_register(PC, 0x11008);
    assert_trap("vRun;", 0x11000);
}

TEST(a_jump_to_an_assigned_instruction_is_not_a_load)
{
    boot_and_step();
    write_word(DATA, NOP);
    write_register(PC, DATA);
    assert_register(0, 1);
}

TEST(a_load_that_fails_cannot_be_continued_into)
{
    const uint32_t data[3] = {0};

    boot_and_step();
    write_new_program();
    send_binary("Xc0000000,c:", data, sizeof data);
    assert_string_equal(read_reply(), BAD_ADDRESS);
    assert_stop("c", "T00", 0x11004);
    assert_contains(take_console_text(), "A load was not completed");
    assert_trap("vRun;", 0x11000);
    assert_trap("s", 0x11004);
}

TEST(an_announced_load_needs_no_write_to_pc)
{
    boot_and_step();
    assert_ok("Qpistub.gdb:0");
    write_new_program();
    assert_ok("Qpistub.gdb:1");
    assert_register(0, 0);
    assert_trap("c", 0x1100C);
    assert_trap("vRun;", 0x11004);
}

TEST(an_announced_load_that_is_interrupted_cannot_be_continued_into)
{
    BOOT(NOP, SPIN);
    assert_ok("Qpistub.gdb:0");
    write_new_program();
    assert_stop("c", "T00", 0x11000);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11004), SPIN);
}

TEST(an_announced_restore_is_never_a_load)
{
    BOOT(NOP, SPIN);
    write_new_program();
    assert_ok("Qpistub.gdb:2");
    write_register(PC, 0x11008);
    assert_int_equal(fake_board.reset_count, 0);
    assert_trap("vRun;", 0x11000);
    assert_int_equal(read_word(0x11004), SPIN);
    assert_reply("Qpistub.gdb:3", MALFORMED);
}

static void write_large_program(void)
{
    const uint32_t block[0x100] = {NOP, BKPT};

    for (uint32_t address = 0x11000; address < 0x14000; address += sizeof block)
        write_memory(address, block, sizeof block);
}

TEST(a_program_larger_than_the_backup_runs_but_refuses_to_restart)
{
    BOOT(SPIN);
    write_large_program();
    assert_trap("vRun;", 0x11000); // nothing has changed yet
    assert_trap("c", 0x11004);
    assert_string_equal(run_monitor("reset"), "");
    assert_contains(take_console_text(), "larger than the stub's backup");
    assert_register(PC, 0x11004);
    assert_trap("vRun;", 0x11000);
    assert_stop("c", "T00", 0x11000);
    assert_contains(take_console_text(), "larger than the stub's backup");
}

TEST(a_load_that_overflows_the_log_while_dma_may_run_must_be_repeated)
{
    boot_and_step();
    write_large_program();
    write_register(PC, 0x11000);
    assert_stop("c", "T00", 0x11000);
    assert_contains(take_console_text(), "Load the program again");
    write_large_program();
    assert_trap("c", 0x11004);
}
