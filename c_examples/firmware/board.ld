/* flash_origin and ram_origin come from the command line. The sizes are the smallest board's. */
MEMORY {
    flash (rx) : ORIGIN = flash_origin, LENGTH = 256K
    ram (rw) : ORIGIN = ram_origin, LENGTH = 32K
}
ENTRY(board_reset)

SECTIONS {
    .text : { KEEP(*(.start)) *(.text*) *(.rodata* .srodata*) } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .data : ALIGN(8) { data_start = .; *(.data* .sdata*) . = ALIGN(8); data_end = .; } > ram AT > flash
    .bss : ALIGN(8) { bss_start = .; *(.bss* .sbss* COMMON) . = ALIGN(8); bss_end = .; } > ram
    data_image = LOADADDR(.data);
    stack_top = ORIGIN(ram) + LENGTH(ram);
    /DISCARD/ : { *(.eh_frame) }
}
