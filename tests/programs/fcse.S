// Runs with FCSE PID 1, which moves addresses below 32 MiB up by 32 MiB. There the table
// maps the first megabyte. Nothing else is mapped, except what the switch itself needs.

#define TABLE 0x4000
#define SECTION 0xC02
#define PID_1 0x2000000

    .section .text.boot, "ax"
    .global _start
_start:
    mov     r0, #TABLE
    ldr     r1, =SECTION
    str     r1, [r0]
    str     r1, [r0, #(PID_1 >> 20) * 4]
    mcr     p15, 0, r0, c2, c0, 0
    mov     r1, #1
    mcr     p15, 0, r1, c3, c0, 0
    mrc     p15, 0, r1, c1, c0, 0
    orr     r1, r1, #1
    mcr     p15, 0, r1, c1, c0, 0
    mov     r1, #PID_1
    mcr     p15, 0, r1, c13, c0, 0
    mov     r1, #0
    mcr     p15, 0, r1, c7, c5, 4
    str     r1, [r0]
    mcr     p15, 0, r1, c8, c7, 0
relocated:
    mrc     p15, 0, r4, c13, c0, 0
    b       .

    .data
marker:
    .word   0x600D600D
