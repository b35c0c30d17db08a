/* listing.h: a function's instructions, and which of them a probe can take. */
#ifndef IMAGE_LISTING_H
#define IMAGE_LISTING_H

#include <glib.h>

#include "image/image.h"
#include "image/instruction.h"

/* struct instruction, as far as they can be decoded. All calls are for one image, and it keeps
 * them. */
const GArray *listing_of(const struct image *image, const struct function *function);

/* NULL if none begins there. */
const struct instruction *instruction_at(const struct image *image, uint64_t address);

/* The first address at or after this one that is not in its function's site. */
uint64_t past_site(const struct image *image, uint64_t address);

#endif
