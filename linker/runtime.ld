/* runtime.ld: an application on a microcontroller's run-time. The board's folder has the numbers. */
ENTRY(rt_reset)

PHDRS {
	flash PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
}

SECTIONS {
	.text FLASH_START : {
		KEEP(*(.vectors))
		*(.text .text.*)
	} :flash

	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :flash
	.cw_board : { KEEP(*(.cw_board)) } :flash

	.init_array : ALIGN(4) {
		__preinit_array_start = .;
		KEEP(*(.preinit_array))
		__preinit_array_end = .;
		__init_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
		__init_array_end = .;
		__fini_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
		__fini_array_end = .;
	} :flash
	rt_data_image = ALIGN(8);

	/* The stack comes first, so that it overflows out of RAM and not into the data. */
	rt_stack_lowest = RAM_START;
	rt_stack_top = RAM_START + STACK_SIZE;

	.data rt_stack_top : AT(rt_data_image) {
		rt_data_start = .;
		*(.data .data.* .sdata .sdata.*)
		. = ALIGN(8);
		rt_data_end = .;
	} :data

	.bss (NOLOAD) : {
		*(.sbss .sbss.* .bss .bss.* COMMON)
		. = ALIGN(16);
		rt_bss_end = .;
	} :NONE

	rt_free_start = rt_bss_end;
	rt_free_end = RAM_START + RAM_SIZE;

	/* Nothing unwinds. newlib's setjmp() has a table for that, which would keep the unwinder. */
	/DISCARD/ : { *(.eh_frame .ARM.exidx* .ARM.extab* .note.*) }
	PROVIDE(__exidx_start = 0);
	PROVIDE(__exidx_end = 0);
}

ASSERT(rt_data_image + SIZEOF(.data) <= FLASH_START + FLASH_SIZE, "the image does not fit in flash")
ASSERT(rt_free_start <= rt_free_end, "the image's data do not fit in RAM")
