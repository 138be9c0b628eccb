// A hundred consecutive instructions, each of which adds 1 to COUNT.
#ifdef __aarch64__
#define COUNT x4
#else
#define COUNT r4
#endif

    .global main
main:
    mov     COUNT, #0
additions:
    .rept   100
    add     COUNT, COUNT, #1
    .endr
done:
    b       done
