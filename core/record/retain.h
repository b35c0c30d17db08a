/* retain.h: keeps a trace across a reset. Boots take turns with the two halves of port.buffer. */
#ifndef CW_RECORD_RETAIN_H
#define CW_RECORD_RETAIN_H

#include "base/header.h"

extern struct cw_header *cw_retained_header;

/* What the last boot left, or NULL. */
static inline struct cw_header *cw_previous_header(void)
{
	return CW_RETENTION ? cw_retained_header : NULL;
}

/* Returns the half that this boot may overwrite. Each has `size` bytes. */
struct cw_header *cw_retain_take_half(struct cw_header *first, size_t size);

#endif
