/* process.ld: adds to the host's own script. The text gets whole pages, to be made writable. */
SECTIONS {
	.all_text ALIGN(4096) : SUBALIGN(16) {
		cw_text_start = .;
		*(.text .text.*)
		. = ALIGN(4096);
		cw_text_end = .;
	}
} INSERT AFTER .fini;

SECTIONS {
	INCLUDE callwake.ld
} INSERT AFTER .data;
