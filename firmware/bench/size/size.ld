/* size.ld: solo.ld, with the library in sections of its own, so that they can be measured. */
ENTRY(_start)

PHDRS {
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
	boot_note PT_NOTE;
}

SECTIONS {
	. = LOAD_ADDRESS;

	cw_text_start = .;
	.start : { KEEP(*(.text.start)) } :text
	.library.text : { *libcallwake*.a:*(.text .text.*) } :text
	.text : SUBALIGN(16) { *(.text .text.*) } :text
	cw_text_end = .;

	.note.boot : { KEEP(*(.note.boot)) } :text :boot_note
	.library.rodata : { *libcallwake*.a:*(.rodata* .srodata* .data.rel.ro*) } :text
	.rodata : { *(.rodata* .srodata* .data.rel.ro*) } :text

	. = ALIGN(4096);
	.library.data : { *libcallwake*.a:*(SORT_BY_ALIGNMENT(.data*) SORT_BY_ALIGNMENT(.sdata*)) } :data
	.data : { *(.data* .sdata* .got .got.*) } :data

	INCLUDE callwake.ld

	.library.bss : ALIGN(4096) {
		bss_start = .;
		*libcallwake*.a:*(SORT_BY_ALIGNMENT(.bss*))
		*libcallwake*.a:*(SORT_BY_ALIGNMENT(.sbss*))
	} :data
	.bss : {
		*(.bss* .sbss* COMMON)
		. = ALIGN(16);
		bss_end = .;
	} :data

	. += 0x10000;
	stack_top = .;

	/DISCARD/ : { *(.eh_frame .note.gnu.property .note.GNU-stack .comment) }
}
