// All of libpistub.a for a 64-bit kernel: the stub as plain bytes, and the code that
// starts it. The firmware enters it with no stack and the MMU off.

#include "linker/memory_map.h"

    .section .pistub.boot, "ax"
    .global pistub_boot
pistub_boot:
    b       pistub_install

    .section .pistub.image, "ax"
    .balign 16
// Enters the stub with x0-x2 as the firmware set them, and the rest of its
// `struct boot_args` (port/boot.h) in x4-x6.
    .word   STUB_MAGIC
pistub_install:
    adr     x4, .Lstub
    adr     x5, .Lstub_end
    mov     x6, #STUB_LINK_ADDRESS
    mov     x9, x6
.Lcopy:
    ldp     x7, x8, [x4], #16
    stp     x7, x8, [x6], #16
    cmp     x4, x5
    b.lo    .Lcopy
    dsb     sy
    ic      iallu
    dsb     sy
    isb
    ldr     x4, =_start
    ldr     x5, =pistub_kernel_end
    ldr     x6, =pistub_wait
    br      x9
    .ltorg

    .balign 16
.Lstub:
    .incbin "stub.bin"
    .balign 16
.Lstub_end:
