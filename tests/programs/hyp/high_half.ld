/* Loaded low and linked high. The command line defines `low` and `high`. */
ENTRY(low)

SECTIONS
{
    . = high + low;
    .text : AT(low) { *(.text.boot) *(.text .text.*) }
    .data : { *(.rodata*) *(.data*) *(.bss*) }
}
