/* definitions.h: each function's DWARF, and what that tells of folding and inlining. */
#ifndef DEFINITIONS_H
#define DEFINITIONS_H

#include "image/image.h"

/*
 * Sets `definition` and `is_folded` in the functions. Code that several were folded into gets one
 * more name, such as "f|g", which ranks above theirs.
 */
void find_definitions(struct image *image);

/* Of the functions that were folded into `code`, the one that a call named; or else `code`. */
const struct function *function_called(const struct image *image, const struct function *code,
				       uint64_t return_address);

/* As dwarf_decl_file(), which in elfutils 0.188 refuses DWARF 5's file number 0. */
const char *declared_file(Dwarf_Die *die);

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
