// Resets the peripherals that a program may have left running, without a reboot.
#pragma once

#include "board/common/controllers.h"

// Call it once, after serial_init.
void reset_save_pins(void);
// Call it once, when `read_device` can catch an abort.
void reset_probe_controllers(device_reader *read_device);

// DMA, SPI, I2C, PWM, PCM, the mailbox, pins, interrupt enables, timers, the mini UART
// and the paused watchdog. The caller resets the PL011 and the FIQ.
void reset_peripherals(void);
