// 102,000 instructions, each of the three in the loop as often as the others.
#ifdef __aarch64__
#define COUNT w4
#else
#define COUNT r4
#endif

    .global main
main:
    ldr     COUNT, =34000
loop:
    str     COUNT, [sp, #-16]
    subs    COUNT, COUNT, #1
    bne     loop
done:
    b       done
