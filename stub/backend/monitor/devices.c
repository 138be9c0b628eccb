// The peripheral operations that need the CPU's help.

#include "arch/arm1176/cp15.h"
#include "arch/arm1176/sensitive.h"
#include "arch/arm1176/switch.h"
#include "board/pi1/board.h"
#include "board/pi1/rx_pin.h"
#include "drivers/arm_timer.h"
#include "port/board.h"
#include "port/cpu.h"
#include "port/memory.h"
#include "port/shared_uart.h"

static bool access_device(word_t physical, uint32_t *value, bool is_write)
{
    if (arm_timer_access_saved_control(physical - PERIPHERAL_BASE, is_write, value))
        return true;
    uint32_t dfsr = read_dfsr();
    uint32_t far = read_far();
    bool was_acquired = board_is_uart_acquired();

    board_release_uart(); // so that GDB sees the program's UART and pin settings
    rx_pin_restore();
    bool is_done = try_access(physical, value, is_write);
    if (was_acquired)
        board_acquire_uart();
    write_dfsr(dfsr);
    write_far(far);
    return is_done;
}

bool cpu_read_device(word_t physical, uint32_t *value)
{
    return access_device(physical, value, false);
}

bool cpu_write_device(word_t physical, uint32_t value)
{
    return access_device(physical, &value, true);
}

bool cpu_is_sensitive_insn(const struct insn *insn)
{
    return arm1176_is_sensitive_insn(insn) || board_needs_trap(insn);
}

void serial_wait(void)
{
    wait_for_interrupt();
}
