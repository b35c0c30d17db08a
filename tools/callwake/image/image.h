/* image.h: a firmware's ELF file. */
#ifndef IMAGE_H
#define IMAGE_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/files.h"
#include "format/pattern.h"
#include "image/inspect.h"

#define SECURE_ENTRY_PREFIX "__acle_se_"

struct function {
	uint64_t address;
	uint64_t size;
	const char *name;      /* demangled, without parameters */
	const char *full_name; /* with them, in C++ */
	const char *symbol;
	const char *suffix;	     /* of a clone, such as ".isra.0"; or NULL */
	const char *parameter_types; /* of an overload, without the parentheses; or NULL */
	const char *file;	     /* "directory/file.c" at most, or "" */
	const char *module;	     /* NULL in the image */
	bool shares_its_name;	     /* with one at another address */
	bool needs_directory;	     /* that one's file has the same base name */
	bool is_global;		     /* when it was compiled */
	bool is_folded;		     /* with a different function that had the same code */
	bool has_variant_convention; /* says its symbol */
	Dwarf_Die definition;	     /* `addr` is NULL if unknown, as it may be for an alias */
	int rank;		     /* among the names of one address; the highest is shown */
};

/* A function that no site can serve, because of where it lies. */
struct stray {
	struct function function;
	bool is_in_overlay; /* or else, outside the text */
};

struct image {
	const char *path;
	struct bytes file; /* verbs may change it and write it out */
	Elf *elf;
	char *elf_bytes; /* the copy of the file that `elf` reads */
	Dwarf *dwarf;	 /* NULL without debug information, or before image_find_files() */
	const struct cw_isa_ops *isa;
	const struct inspector *inspector;
	size_t word_size;   /* of an address, in bytes */
	uint64_t word_mask; /* the bits of an address */
	struct bytes build_id;
	bool is_gated; /* its library was built with CW_GATED */
	uint64_t text_start;
	uint64_t text_end;
	struct function *functions; /* by address, then by rank */
	size_t function_count;
	uint64_t return_trampoline;
	uint64_t veneers;	    /* for text that is far from the trampolines, or 0 */
	struct function *variables; /* by address */
	size_t variable_count;
	struct stray *strays;
	size_t stray_count;
};

/* In a microcontroller's cw_image_id. `callwake prepare` writes the id, since no linker does. */
#define IMAGE_ID_OFFSET 16
#define IMAGE_ID_SIZE	8

/* Dies unless the file is a firmware that holds the library. */
void image_open(struct image *image, const char *path);
void image_find_files(struct image *image);

bool image_symbol(const struct image *image, const char *name, uint64_t *value);
const struct function *image_variable(const struct image *image, const char *name); /* or NULL */
bool image_has_symbol(const struct image *image, const char *name);
/* A section's bytes within image->file; none if it is absent. */
struct bytes image_section(const struct image *image, const char *name);
/* The bytes at an address within image->file, or NULL. */
uint8_t *image_bytes(const struct image *image, uint64_t address, size_t size);
/* The same by offset in the file. It dies if the file is too short. */
uint8_t *image_file_bytes(const struct image *image, uint64_t offset, uint64_t size);

/* These die if the image lacks what callwake.ld or the library should have given it. */
uint64_t need_symbol(const struct image *image, const char *name);
uint8_t *need_bytes(const struct image *image, uint64_t address, size_t size);
struct bytes need_section(const struct image *image, const char *name);

/* The string at an address in read-only data, or NULL. */
const char *image_string(const struct image *image, uint64_t address);

/* Of several names for one address, these give the best. */
const struct function *image_function_at(const struct image *image, uint64_t address);
const struct function *image_variable_at(const struct image *image, uint64_t address);
/* The next best name for the same address, or NULL. */
const struct function *image_lesser_name(const struct image *image, const struct function *name);
const char *base_name(const char *path);
const char *unit_file(Dwarf_Die *unit); /* as in a function; NULL if it has no name */

/* debug.c. Of a split unit, the last gives the part that holds the definitions. */
Dwarf *open_debug_information(const struct image *image); /* or NULL */
const char *debug_link(const struct image *image);	  /* the name of a separate file, or NULL */
bool next_unit(const struct image *image, Dwarf_CU **cu, Dwarf_Die *unit);

/* names.c */
void find_shared_names(struct image *image);
const char *function_file(const struct function *function); /* as much as tells it apart */
void demangle(struct function *function);
struct cw_pattern parse_pattern(const char *text);
bool function_matches(const struct function *function, const struct cw_pattern *pattern);

#endif
