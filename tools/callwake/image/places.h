/* places.h: the addresses that a probe's place stands for. */
#ifndef IMAGE_PLACES_H
#define IMAGE_PLACES_H

#include <glib.h>

#include "image/image.h"

struct spot {
	uint64_t address;
	Dwarf_Die scope; /* the function or the inlined copy whose variables are meant, if known */
	bool is_in_its_loop; /* it should be passed once a call, but a loop leads back to it */
};

/* Adds them to an array of struct spot, ascending. Returns NULL, or a complaint to free. */
char *find_spots(const struct image *image, const char *place, GArray *spots);

/* Whether it has a line or an offset, and so cannot be a pattern of functions. */
bool is_only_a_place(const char *text);

/* lines.c. The second gives where a function's parameters can first be read. */
char *find_line(const struct image *image, const char *file, int line, GArray *spots);
uint64_t past_prologue(const struct image *image, const struct function *function);
int line_of_entry(Dwarf_Die *copy, uint64_t entry); /* that marks it, or 0 */

#endif
