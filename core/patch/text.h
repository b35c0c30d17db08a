/* text.h: where the text lies, and reading and writing it. */
#ifndef CW_PATCH_TEXT_H
#define CW_PATCH_TEXT_H

#include <callwake/module.h>

#include "base/atomic.h"
#include "format/isa.h"

#define CW_MAX_RANGES (1 + CW_MAX_MODULES)

/* A stretch of text: the image's first, then modules'. Changed under the command lock. */
struct cw_range {
	uintptr_t start;
	size_t size; /* 0 in a free one */
	uintptr_t alias;
	struct cw_site *sites; /* by ascending address */
	size_t site_count;
	uintptr_t trampolines[CW_TRAMPOLINES]; /* or their veneers */
};

extern struct cw_range cw_ranges[CW_MAX_RANGES];

static inline bool cw_range_holds(const struct cw_range *range, uintptr_t at, size_t size)
{
	/* [range-found] For interrupts, which have no lock; pairs with cw_range_open(). */
	size_t whole = cw_load_acquire(&range->size);

	return size <= whole && at - range->start <= whole - size;
}

const struct cw_range *cw_range_at(uintptr_t at, size_t size);

extern cw_insn cw_text_nop; /* the one that this CPU takes */

static inline bool cw_text_holds(uintptr_t at, size_t size)
{
	return cw_range_holds(cw_ranges, at, size) || cw_range_at(at, size);
}

static inline cw_insn cw_text_read(uintptr_t at, size_t size)
{
	if (size == sizeof(uint32_t) && at % sizeof(uint32_t) == 0)
		return *(const volatile uint32_t *)at;
	if (size == sizeof(uint64_t) && at % sizeof(uint64_t) == 0)
		return *(const volatile uint64_t *)at;
	return cw_insn_read((const volatile uint8_t *)at, size);
}

bool cw_text_write(uintptr_t at, cw_insn bytes, size_t size);
bool cw_text_write_pointer(uintptr_t at, const void *pointer);
int cw_text_unwritable(uintptr_t at);

/* Before the code is shared: writes an instruction unless it is there, and counts it. */
int cw_text_write_at_boot(uintptr_t at, cw_insn insn);
extern size_t cw_text_written_at_boot;

#endif
