// Disables table walks for TTBR1, which translates the stub's addresses. Then records
// what it reads back, and the fault status of a load from a TTBR1 address.

#define TABLE 0x4000
#define UNUSED_TABLE 0xC000
#define SECTION 0xC02
#define TTBCR_SPLIT_AT_32_MIB_AND_PD1 0x27

    .section .text.boot, "ax"
    .global _start
_start:
    adr     r0, vectors
    mcr     p15, 0, r0, c12, c0, 0
    mov     r0, #UNUSED_TABLE
    ldr     r1, =SECTION
    str     r1, [r0, #0x20 * 4]     // would map 32 MiB, if it were walked
    mcr     p15, 0, r0, c2, c0, 1
    mov     r0, #TABLE
    str     r1, [r0]
    mcr     p15, 0, r0, c2, c0, 0
    mov     r1, #TTBCR_SPLIT_AT_32_MIB_AND_PD1
    mcr     p15, 0, r1, c2, c0, 2
    mov     r1, #1
    mcr     p15, 0, r1, c3, c0, 0
    mrc     p15, 0, r1, c1, c0, 0
    orr     r1, r1, #1
    mcr     p15, 0, r1, c1, c0, 0
    nop
mapped:
    mrc     p15, 0, r4, c2, c0, 1
    mrc     p15, 0, r5, c2, c0, 2
    mov     r0, #0x2000000
    ldr     r0, [r0]
    b       .

data_abort:
    mrc     p15, 0, r6, c5, c0, 0
    ldr     r0, =results
    stmia   r0, {r4-r6}
finished:
    b       .

    .balign 32
vectors:
    .skip   0x10
    b       data_abort

    .data
    .global results
results:
    .word   0, 0, 0
