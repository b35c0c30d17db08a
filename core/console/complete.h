/* complete.h: the commands, options or functions that a half-typed word may become. */
#ifndef CW_CONSOLE_COMPLETE_H
#define CW_CONSOLE_COMPLETE_H

#include "format/span.h"

struct cw_completion {
	size_t count;
	struct cw_span common; /* what they all go on with */
};

/* `typed` is the line up to the cursor. With `print`, lists the first few. */
void cw_complete(struct cw_completion *found, struct cw_span typed,
		 const char *const *more_commands, bool print);

#endif
