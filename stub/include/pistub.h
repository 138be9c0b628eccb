// What a program may ask of the stub. Both calls are instructions that the stub
// catches, so they work in any mode, in a linked kernel and in a loaded program.
#pragma once

// Stops in GDB; `continue` goes on after it. With no GDB attached, waits for one.
static inline __attribute__((always_inline)) void pistub_break(void)
{
#ifdef __aarch64__
    __asm__ volatile("brk #0" ::: "memory");
#else
    __asm__ volatile("bkpt #0" ::: "memory");
#endif
}

// Prints text in GDB's console. With no GDB attached, the text is dropped.
static inline void pistub_print(const char *text)
{
    enum {
        SEMIHOST_WRITE0 = 4
    };
#ifdef __aarch64__
    register unsigned long operation __asm__("x0") = SEMIHOST_WRITE0;
    register const char *argument __asm__("x1") = text;
    __asm__ volatile("brk #0xab" : "+r"(operation) : "r"(argument) : "memory");
#else
    register unsigned long operation __asm__("r0") = SEMIHOST_WRITE0;
    register const char *argument __asm__("r1") = text;
    __asm__ volatile("bkpt #0xab" : "+r"(operation) : "r"(argument) : "lr", "memory");
#endif
}
