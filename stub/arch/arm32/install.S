// All of libpistub.a for a 32-bit kernel: the stub as plain bytes, and the code
// that starts it. The firmware enters it with no stack and caches off.

#include "linker/memory_map.h"

    .arm
    .section .pistub.boot, "ax"
    .global pistub_boot
pistub_boot:
    b       pistub_install

    .section .pistub.image, "ax"
    .balign 4
    .word   STUB_MAGIC
// Enters the stub with r0-r2 as the firmware set them, and the rest of its
// `struct boot_args` (port/boot.h) in r4-r6.
pistub_install:
    adr     r4, .Lstub
    ldr     r5, .Lstub_end_address
    mov     r6, #STUB_LINK_ADDRESS
.Lcopy:
    ldmia   r4!, {r7-r10}
    stmia   r6!, {r7-r10}
    cmp     r4, r5
    blo     .Lcopy
#if __ARM_ARCH >= 7
    dsb
    mcr     p15, 0, r4, c7, c5, 0   // ICIALLU: the firmware may leave the cache on
    dsb
    isb
#else
    mov     r4, #0
    mcr     p15, 0, r4, c7, c10, 4  // DSB
    mcr     p15, 0, r4, c7, c5, 4   // flush the prefetch buffer
#endif
    adr     r4, .Lboot_args
    ldmia   r4, {r4-r6}
    mov     pc, #STUB_LINK_ADDRESS

.Lboot_args:
    .word   _start, pistub_kernel_end, pistub_wait
.Lstub_end_address:
    .word   .Lstub_end
.Lstub:
    .incbin "stub.bin"
    .balign 4
.Lstub_end:
