// Assembly as students write it: labels only, and a push in mid-function.

#ifdef __aarch64__
#define ENTER stp x29, x30, [sp, #-16]!
#define LEAVE ldp x29, x30, [sp], #16; ret
#define SAVE str x19, [sp, #-16]!
#define RESTORE ldr x19, [sp], #16
#define CALLEE_SAVED x19
#define COUNT x0
#define RETURN ret
#else
#define ENTER push {r11, lr}
#define LEAVE pop {r11, pc}
#define SAVE push {r4, r5}
#define RESTORE pop {r4, r5}
#define CALLEE_SAVED r4
#define COUNT r0
#define RETURN bx lr
#endif

    .text
    .global main
main:
    ENTER
    mov     CALLEE_SAVED, #7
    bl      outer
    bl      clobbers
    bl      unbalanced
halt_loop:
    b       halt_loop

outer:
    ENTER
    mov     COUNT, #9
count:
    subs    COUNT, COUNT, #1
    bne     count
    SAVE
    mov     CALLEE_SAVED, #8
    bl      inner
restoring:
    RESTORE
    LEAVE

inner:
    RETURN

clobbers:
    mov     CALLEE_SAVED, #99
    RETURN

unbalanced:
    sub     sp, sp, #16
    RETURN
