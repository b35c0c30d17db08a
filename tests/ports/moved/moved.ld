/* moved.ld: a position-independent image, linked at 0, that begins with loader.c's header. */
ENTRY(moved_start)

SECTIONS {
	. = 0;
	.header : {
		QUAD(moved_start)
		QUAD(ADDR(.rela.dyn))
		QUAD(SIZEOF(.rela.dyn))
		QUAD(image_end)
	}

	.text ALIGN(16) : SUBALIGN(16) {
		cw_text_start = .;
		*(.text .text.*)
		cw_text_end = .;
	}
	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
	.dynsym : { *(.dynsym) }
	.rela.dyn : { *(.rela*) }

	. = ALIGN(4096);
	.data : { *(.data .data.* .sdata .sdata.*) }
	INCLUDE callwake.ld
	.bss : {
		*(.bss .bss.* .sbss .sbss.* COMMON)
		image_end = .;
	}

	/DISCARD/ : { *(.eh_frame .note.gnu.property .note.GNU-stack .comment) }
}
