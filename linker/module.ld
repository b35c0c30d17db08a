/* module.ld: a module for the kernel's loader: a shared object with its data 1 MiB above its text. */
ENTRY(k_module_header)

PHDRS {
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
	dynamic PT_DYNAMIC;
}

SECTIONS {
	.veneers 0 : {
		cw_text_start = .;
		QUAD(0)
		. = 64;
	} :text

	.text : SUBALIGN(16) { *(.text .text.*) } :text

	.plt : { *(.plt .plt.*) } :text
	.text_end : ALIGN(8) {
		QUAD(0)
		cw_text_end = .;
	} :text
	ASSERT(cw_text_end <= 0x100000, "a module has at most 1 MiB of code")

	/* As struct header in module.c. */
	.module 0x100000 : SUBALIGN(8) {
		k_module_header = .;
		QUAD(0x316d7763)
		QUAD(cw_text_end)
		QUAD(cw_sites_start)
		QUAD(cw_sites_end)
		QUAD(cw_jumps_end - cw_jumps_start)
		QUAD(cw_names_start)
		QUAD(SIZEOF(.cw_names))
		QUAD(DEFINED(module_init) ? module_init : 0)
		QUAD(DEFINED(module_exit) ? module_exit : 0)
		KEEP(*(.module_name))
	} :data

	.dynsym : { *(.dynsym) } :data
	.dynstr : { *(.dynstr) } :data
	.hash : { *(.hash) } :data
	.rela.dyn : { *(.rela.dyn) } :data
	.rela.plt : { *(.rela.plt) } :data
	.dynamic : { *(.dynamic) } :data :dynamic
	.tdata : { *(.tdata .tdata.* .tbss .tbss.*) } :data
	.init_array : { *(.init_array .init_array.*) } :data
	.data : { *(.rodata .rodata.* .srodata* .data .data.* .sdata .sdata.*) } :data
	.got : { *(.got) } :data
	.got.plt : { *(.got.plt) } :data

	/* The build gives the tables' sizes, so callwake.ld need not measure the compiler's. */
	/DISCARD/ : {
		*(__patchable_function_entries .eh_frame .note.gnu.property .note.GNU-stack .comment)
	}

	INCLUDE callwake.ld

	.bss : { *(.bss .bss.* .sbss .sbss.* COMMON) } :data
	ASSERT(. <= 0x200000, "a module has at most 1 MiB of data")
	ASSERT(SIZEOF(.tdata) == 0, "a module cannot have thread-local variables")
	ASSERT(SIZEOF(.init_array) == 0, "a module has module_init() in place of constructors")
}
