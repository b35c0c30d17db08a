/* retain.c: finds what an earlier boot left in the buffer. */
#include "base/header.h"
#include "record/retain.h"
#include "record/validate.h"

struct cw_header *cw_retained_header;

static bool holds_a_trace(struct cw_header *header, size_t size)
{
	if (!cw_header_is_valid(header) || header->is.address != (uintptr_t)header ||
	    header->is.size != size)
		return false;
	cw_for_each_ring(header, ring) {
		if (ring->next != ring->start || ring->laps)
			return true;
	}
	return false;
}

/* Spares the half with the newest trace. So a boot that records nothing overwrites none. */
struct cw_header *cw_retain_take_half(struct cw_header *first, size_t size)
{
	struct cw_header *halves[2] = { first, (struct cw_header *)((char *)first + size) };
	struct cw_header *newest = NULL;

	for (size_t i = 0; i < 2; i++) {
		if (holds_a_trace(halves[i], size) &&
		    (!newest || halves[i]->is.boot > newest->is.boot))
			newest = halves[i];
	}
	cw_retained_header = newest;
	return halves[newest == first];
}
