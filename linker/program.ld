/* A program without the stub, for `load`. `_start` goes in section .text.boot.
 * A 64-bit program adds -Wl,--defsym=load_address=0x80000 before -T.
 */
ENTRY(_start)

SECTIONS
{
    . = DEFINED(load_address) ? load_address : 0x8000;
    /* The firmware starts at the first byte. With the stub linked in, that is one
     * branch to its installer. */
    .text : { KEEP(*(.pistub.boot)) KEEP(*(.text.boot)) *(.text .text.*) }
    .init : { KEEP(*(.init)) }
    .fini : { KEEP(*(.fini)) }
    .rodata : { *(.rodata .rodata.*) }
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; }
    .init_array : {
        __init_array_start = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        __init_array_end = .;
    }
    .data : { *(.data .data.*) }
    .pistub : { *(.pistub.image) . = ALIGN(16); pistub_kernel_end = .; }
    .bss : ALIGN(16) {
        __bss_start__ = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(16);
        __bss_end__ = .;
    }
    end = .; /* newlib's heap starts here */
    __end__ = .;
}
