// Breaks the calling convention by large SP errors, with IRQs enabled and no tasks.

void leak_stack(void), leak_large_frame(void), load_wrong_return_address(void);

#ifdef __aarch64__
#define ENABLE_IRQ "msr daifclr, #2"
__asm__(
    ".text; leak_stack: sub sp, sp, #512; ret;"
    "leak_large_frame: sub sp, sp, #4096; add x28, x28, #1; ret;"
    "load_wrong_return_address: sub sp, sp, #512; adr x0, distant_code; str x0, [sp];"
    "ldr x30, [sp], #16; ret");
#else
#define ENABLE_IRQ "cpsie i"
__asm__(
    ".text; leak_stack: sub sp, sp, #512; bx lr;"
    "leak_large_frame: sub sp, sp, #4096; add r10, r10, #1; bx lr;"
    "load_wrong_return_address: sub sp, sp, #512; ldr r0, =distant_code; str r0, [sp];"
    "pop {pc}; .ltorg");
#endif
// A return to a nearby address could be a `goto`.
__asm__(".text; .rept 1024; nop; .endr; distant_code: b .");

__attribute__((noipa)) void finish(void)
{
}

__attribute__((noipa)) static void do_nothing(void)
{
}

int main(void)
{
    __asm__ volatile(ENABLE_IRQ);
    do_nothing();
    leak_stack();
    leak_large_frame();
    load_wrong_return_address();
    finish();
}
