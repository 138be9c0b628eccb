// Functions that violate the calling convention after calling `wait`, during which
// other tasks run.
#pragma once

void clobber_register(void (*wait)(void));
void leak_stack(void (*wait)(void));
void leak_large_frame(void (*wait)(void)); // and clobbers a register

#ifdef __aarch64__
__asm__(".macro call_wait; str x30, [sp, #-16]!; blr x0; ldr x30, [sp], #16; .endm;"
        ".text; clobber_register: call_wait; add x28, x28, #1; ret;"
        "leak_stack: call_wait; sub sp, sp, #16; ret;"
        "leak_large_frame: call_wait; sub sp, sp, #256; add x28, x28, #1; ret");
#else
__asm__(".macro call_wait; push {r0, lr}; blx r0; pop {r0, lr}; .endm;"
        ".text; clobber_register: call_wait; add r10, r10, #1; bx lr;"
        "leak_stack: call_wait; sub sp, sp, #16; bx lr;"
        "leak_large_frame: call_wait; sub sp, sp, #256; add r10, r10, #1; bx lr");
#endif

void (*volatile violation)(void (*wait)(void));

// Calls `violation` once, after GDB has set it.
static inline void run_violation(void (*wait)(void))
{
    void (*function)(void (*)(void)) = violation;

    if (function) {
        violation = 0;
        function(wait);
    }
}
