/* choose.h: chooses functions by a list of patterns, with the library's own evaluator. */
#ifndef IMAGE_CHOOSE_H
#define IMAGE_CHOOSE_H

#include "image/image.h"

struct chooser {
	size_t count;
	/* NULL for a function that no pattern may match. */
	const struct function *(*candidate)(void *context, size_t index);
	void (*set)(void *context, size_t index, bool is_chosen);
	void *context;
};

/*
 * Calls `set` for each match. Stops at the first pattern that matches nothing, and returns it;
 * otherwise NULL. Dies if one is malformed.
 */
const char *choose_functions(const struct chooser *chooser, char *const *patterns, size_t count);

#endif
