// Accesses devices that QEMU lacks, or none, as the debugger's `scenario` selects.

#define REGISTER(offset) (*(volatile unsigned *)(PERIPHERALS + (offset)))
#define ARM_TIMER_COUNTER 0xB420
#define PCM_CS 0x203000
#define PWM_RNG1 0x20C010
#define AUX_SPI1_CNTL0 0x215080
#define PM_RSTC 0x10001C
#define PM_FULL_RESET 0x5A000020

enum {
    EXIT,
    WATCHDOG,
    ACCESS_DEVICES
} volatile scenario;

static void exit_program(void)
{
#ifdef __aarch64__
    static const unsigned long arguments[] = {0x20026, 0};
    __asm__ volatile("mov x0, #0x18; mov x1, %0; hlt #0xF000" ::"r"(arguments)
                     : "x0", "x1");
#else
    __asm__ volatile("mov r0, #0x18; mov r1, %0; svc #0x123456" ::"r"(0x20026)
                     : "r0", "r1");
#endif
}

void done(void)
{
}

int main(void)
{
    if (scenario == EXIT)
        exit_program();
    while (scenario == WATCHDOG)
        REGISTER(PM_RSTC) = PM_FULL_RESET;
    for (int index = 0; index < 100; index++) {
        (void)REGISTER(ARM_TIMER_COUNTER);
        REGISTER(PCM_CS) = 1;
        (void)REGISTER(AUX_SPI1_CNTL0);
    }
    REGISTER(PWM_RNG1) = 1024; // aborts, except on a Pi 2 or 3
    done();
}
