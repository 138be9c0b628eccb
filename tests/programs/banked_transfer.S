// Runs TRANSFER, an MRS or MSR of a banked register, in mode MODE. If THUMB_OFFSET is
// defined, it is a Thumb instruction that many bytes after a word boundary.

    .syntax unified
    .arch_extension virt
    .section .text.boot, "ax"
    .global _start
_start:
    cps     #MODE
#ifdef THUMB_OFFSET
    blx     1f
    .thumb
1:  .rept   2 + THUMB_OFFSET / 2
    nop
    .endr
#endif
transfer:
    TRANSFER
finished:
    b       .
