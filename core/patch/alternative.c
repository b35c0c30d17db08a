/* alternative.c: puts the sequences that this CPU needs into the text, before that is shared. */
#include <callwake/alternative.h>

#include "patch/alternative.h"

#if !CW_MICROCONTROLLER

#define FEATURES 64

struct cw_alternative {
	int32_t distance; /* from here to the usual sequence */
	uint8_t feature;
	uint8_t size;
	uint8_t other_size;
	uint8_t unused;
	uint8_t other[];
};

extern const char cw_alternatives_start[] __attribute__((weak, visibility("hidden")));
extern const char cw_alternatives_end[] __attribute__((weak, visibility("hidden")));

static const struct cw_alternative *aligned(const void *address)
{
	const uintptr_t alignment = _Alignof(struct cw_alternative);

	return (const struct cw_alternative *)(((uintptr_t)address + alignment - 1) & -alignment);
}

#define for_each_alternative(each)                                               \
	for (const struct cw_alternative *each = aligned(cw_alternatives_start); \
	     (uintptr_t)(each) < (uintptr_t)cw_alternatives_end;                 \
	     (each) = aligned((each)->other + (each)->other_size))

static uintptr_t place_of(const struct cw_alternative *alternative)
{
	return (uintptr_t)alternative + (uintptr_t)(intptr_t)alternative->distance;
}

void cw_alternatives_list(cw_code_visitor *visit, void *context)
{
	for_each_alternative(each)
		visit(place_of(each), each->size, context);
}

static int check_all(void)
{
	for_each_alternative(each) {
		unsigned long at = place_of(each);

		if (each->size != each->other_size)
			return cw_fail(CW_EINVAL, "the alternatives at 0x%lx have %u and %u bytes",
				       at, each->size, each->other_size);
		if (each->feature >= FEATURES)
			return cw_fail(CW_EINVAL, "the alternative at 0x%lx has a feature above 63",
				       at);
		if (!cw_text_holds(at, each->size))
			return cw_fail(CW_EUNREADABLE, "0x%lx is outside the text", at);
	}
	return 0;
}

/* Returns where the text refused a write, or 0. */
static uintptr_t write_all(uint64_t features)
{
	for_each_alternative(each) {
		if (features >> each->feature & 1 &&
		    !cw_text_write_unused(place_of(each), each->other, each->size))
			return place_of(each);
	}
	return 0;
}

int cw_apply_alternatives(const struct cw_port *port, uint64_t features)
{
	static const struct cw_port writable;
	uintptr_t refused;
	int error;

	if (cw_system.port)
		return cw_fail(CW_ECONTEXT, "alternatives must be applied before cw_start()");
	port = port ?: &writable;
	cw_describe_image(&cw_ranges[0], port);
	error = check_all();
	cw_system.port = port;
	refused = error ? 0 : write_all(features);
	cw_system.port = NULL;
	cw_ranges[0].size = 0;
	return refused ? cw_fail(CW_EUNWRITABLE, "the text at 0x%lx did not take a write",
				 (unsigned long)refused)
		       : error;
}

#endif
