/*
 * callwake.ld: the library's sections. INCLUDE it inside SECTIONS, among the writable data that
 * is loaded with the image. Your script defines cw_text_start and cw_text_end around all code,
 * and aligns that code's input sections with SUBALIGN(8) or more. Link with --build-id.
 *
 * `callwake prepare` fills the tables of sites and of names. cw_sites_size and cw_names_size set
 * the room for them, and `callwake prepare --sizes` prints the least that will do. Without them,
 * the room is estimated from the size of the compiler's own table of sites.
 */
HIDDEN(cw_listed_sites_size = SIZEOF(.cw_listed_sites) + SIZEOF(.cw_listed_size));

/* Without <callwake/first.h>, the linker drops parts of GCC 12's table, so it may be too short. */
HIDDEN(cw_spare_sites_size = SIZEOF(.cw_listed_size) ? 0 : ABSOLUTE(cw_text_end - cw_text_start) / 32);

.cw_sites : ALIGN(8) {
	KEEP(*(.cw_sites))
	. = ALIGN(8);
	cw_sites_start = .;
	QUAD(0)
	. = cw_sites_start + MAX(8, DEFINED(cw_sites_size) ? cw_sites_size :
				    cw_listed_sites_size + cw_spare_sites_size);
	. = ALIGN(8);
	cw_sites_end = .;
	cw_jumps_start = .;
	KEEP(*(cw_jumps))
	cw_jumps_end = .;
	cw_alternatives_start = .;
	KEEP(*(cw_alternatives))
	cw_alternatives_end = .;
}

.note.gnu.build-id : ALIGN(4) {
	cw_build_id_start = .;
	KEEP(*(.note.gnu.build-id))
	cw_build_id_end = .;
}

/* A library with a console brings this room for the commands of `callwake prepare -c`. */
.cw_startup : {
	KEEP(*(.cw_startup))
}

/* The header alone, if cw_names_size is 0 or the library was built without names. */
.cw_names : ALIGN(8) {
	cw_names_start = .;
	QUAD(0)
	. = cw_names_start + (DEFINED(cw_names_left_out) ? 8 :
			      DEFINED(cw_names_size) ? MAX(cw_names_size, 8) :
			      32768 + cw_listed_sites_size * 10);
}

/* See <callwake/first.h>. For lld, this must come before the table that goes with it. */
/DISCARD/ : {
	*(.cw_first)
}

/*
 * These two are here only to be measured. The compiler's table is not loaded, so the linker does
 * not mind its entries for C++ functions whose copies it has dropped.
 */
.cw_listed_sites (NOLOAD) : {
	*(__patchable_function_entries)
}

.cw_listed_size (INFO) : {
	*(.cw_listed_size)
}
