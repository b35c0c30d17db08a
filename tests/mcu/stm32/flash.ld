ENTRY(Reset_Handler)

MEMORY {
	RAM (xrw)  : ORIGIN = 0x20000000, LENGTH = 128K
	FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
}
_estack = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
	.isr_vector : { KEEP(*(.isr_vector)) } >FLASH
	.text : { *(.text .text*) . = ALIGN(4); } >FLASH
	.rodata : { *(.rodata .rodata*) . = ALIGN(4); } >FLASH
	.ARM : { *(.ARM.exidx*) } >FLASH

	_sidata = LOADADDR(.data);
	.data : { _sdata = .; *(.data .data*) . = ALIGN(4); _edata = .; } >RAM AT>FLASH
	.bss : { _sbss = .; *(.bss .bss* COMMON) . = ALIGN(4); _ebss = .; } >RAM
}
