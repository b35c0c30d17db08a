/* definitions.h: each function's DWARF, and what that tells of folding and inlining. */
#ifndef DEFINITIONS_H
#define DEFINITIONS_H

#include <dwarf.h>

#include "image/image.h"

/*
 * Sets `definition` and `is_folded` in the functions. Code that several were folded into gets one
 * more name, such as "f|g", which ranks above theirs.
 */
void find_definitions(struct image *image);

/* Of the functions that were folded into `code`, the one that a call named; or else `code`. */
const struct function *function_called(const struct image *image, const struct function *code,
				       uint64_t return_address);

/* The file that it names. elfutils 0.188's dwarf_decl_file() refuses DWARF 5's first file. */
const char *file_named_by(Dwarf_Die *die, unsigned attribute_name);

static inline const char *declared_file(Dwarf_Die *die)
{
	return file_named_by(die, DW_AT_decl_file);
}

const char *symbol_of(Dwarf_Die *die); /* or NULL */

/* Whether the function's file defines a global of such a name, linked or not. */
bool file_exports(const struct function *function, bool (*matches)(const char *name));

struct walk {
	void (*visit)(Dwarf_Die *die, const struct function *within, void *context);
	void *context;
};

/* Visits what is inside each definition, once, though cold parts and joint names share one. */
void walk_definitions(const struct image *image, const struct walk *walk);

#define MAX_HOSTS 3

/* The other functions that hold inlined copies of one. */
struct hosts {
	const struct function *first[MAX_HOSTS];
	const struct function *last;
	size_t count;
};

/* Gives one for each of the image's functions. The caller frees the array. */
struct hosts *find_hosts(const struct image *image);

#endif
