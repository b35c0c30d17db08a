/* kernel.ld: the kernel with an application, on every board. */
ENTRY(_start)

PHDRS {
	text PT_LOAD FLAGS(5);
	constants PT_LOAD FLAGS(4);
	data PT_LOAD FLAGS(6);
	boot_note PT_NOTE;
	tls PT_TLS;
}

SECTIONS {
	. = LOAD_ADDRESS;
	cw_text_start = .;

	/* These keep alignments of their own, which SUBALIGN would override. */
	.boot : {
		KEEP(*(.text.boot))
		*(.text.k_arch_vectors)
		k_trampolines_start = .;
		*(.text.cw_trampolines)
		k_trampolines_end = .;
	} :text

	/* GCC ignores -falign-functions at -Os and in cold code. */
	.text : SUBALIGN(16) {
		k_library_start = .;
		*libcallwake*.a:*(.text .text.*)
		k_library_end = .;
		*(.text .text.*)
	} :text

	. = ALIGN(CONSTANT(MAXPAGESIZE));
	cw_text_end = .;

	.rodata : {
		*(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
	} :constants

	.cw_board : {
		KEEP(*(.cw_board))
	} :constants

	.note.boot : {
		KEEP(*(.note.boot))
	} :constants :boot_note

	/* As struct k_tls_layout. */
	.tls_layout : ALIGN(8) {
		k_tls_layout = .;
		QUAD(ADDR(.tdata))
		QUAD(SIZEOF(.tdata))
		QUAD(SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata) : SIZEOF(.tdata))
		QUAD(MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)))
	} :constants

	.init_array : ALIGN(8) {
		__preinit_array_start = .;
		KEEP(*(.preinit_array))
		__preinit_array_end = .;
		__init_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
		KEEP(*(.init_array))
		__init_array_end = .;
	} :constants

	.fini_array : ALIGN(8) {
		__fini_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
		KEEP(*(.fini_array))
		__fini_array_end = .;
	} :constants

	. = ALIGN(CONSTANT(MAXPAGESIZE));
	k_data_start = .;

	.tdata : {
		*(.tdata .tdata.*)
	} :data :tls

	.tbss : {
		*(.tbss .tbss.* .tcommon)
	} :data :tls

	ASSERT(SIZEOF(.tdata) + SIZEOF(.tbss) <= 0x18000, "thread-local variables exceed 96 KiB")

	.data : {
		*(.data .data.* .sdata .sdata.* .got .got.*)
	} :data

	/* The build gives the tables' sizes, so callwake.ld need not measure the compiler's. */
	/DISCARD/ : {
		*(__patchable_function_entries .eh_frame .note.gnu.property .note.GNU-stack .comment)
	}

	INCLUDE callwake.ld

	.bss : ALIGN(CONSTANT(MAXPAGESIZE)) {
		k_bss_start = .;
		*(.bss .bss.* .sbss .sbss.* COMMON)
		. = ALIGN(CONSTANT(MAXPAGESIZE));
		k_bss_end = .;
	} :data
}
