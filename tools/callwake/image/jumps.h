/* jumps.h: the table of jumps, which lists the instructions of static keys and static calls. */
#ifndef IMAGE_JUMPS
#define IMAGE_JUMPS

#include <glib.h>

#include "image/image.h"

/* The set of those instructions' addresses, as keys for g_int64_hash(). */
GHashTable *find_jumps(const struct image *image);

/* The library finds a jump by its address, with a binary search. */
void refuse_patched_keys(const struct image *image); /* dies if there is any */
void sort_jumps(const struct image *image);

#endif
