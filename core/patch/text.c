/* text.c: single reads and writes of the text. They synchronise no other CPU. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/system.h"
#include "format/isa.h"
#include "patch/text.h"

struct cw_range cw_ranges[CW_MAX_RANGES];
cw_insn cw_text_nop;
size_t cw_text_written_at_boot;

const struct cw_range *cw_range_at(uintptr_t at, size_t size)
{
	for (const struct cw_range *range = cw_ranges; range < cw_ranges + CW_MAX_RANGES; range++) {
		if (cw_range_holds(range, at, size))
			return range;
	}
	return NULL;
}

static inline uintptr_t alias_of(uintptr_t at)
{
	const struct cw_range *range = cw_ranges;

	if (at - range->start >= range->size)
		range = cw_range_at(at, 1);
	return range->alias ? range->alias + (at - range->start) : at;
}

static inline uintptr_t open_text(uintptr_t at)
{
	return cw_system.port->open_text ? cw_system.port->open_text(at) : alias_of(at);
}

static void close_text(uintptr_t at)
{
	if (cw_system.port->close_text)
		cw_system.port->close_text(at);
}

bool cw_text_write(uintptr_t at, cw_insn bytes, size_t size)
{
	/* [one-cpu-writes] A barrier completes only its own CPU's cache operations, so stay on this
	 * one. */
	uintptr_t irq = cw_irq_save();

	if (size < sizeof(bytes))
		bytes &= ((cw_insn)1 << (8 * size)) - 1;
	/* [writable-mapping] */
	cw_isa_write(at, open_text(at), bytes, size);
	close_text(at);
	cw_irq_restore(irq);
	/* [read-back] */
	return cw_text_read(at, size) == bytes;
}

/* The pointer is data: it is never fetched, and needs no cache upkeep. */
bool cw_text_write_pointer(uintptr_t at, const void *pointer)
{
	uintptr_t state = cw_irq_save();
	uintptr_t *alias = (uintptr_t *)open_text(at);

	if (at % CW_POINTER_SIZE) {
		/* Where a pointer may be misaligned, only an exchange is sure to write it whole. */
		(void)cw_exchange(alias, (uintptr_t)pointer);
	} else {
		/* [subscriber-published] Pairs with the acquire in load_subscriber(). */
		cw_store_release(alias, (uintptr_t)pointer);
	}
	close_text(at);
	cw_irq_restore(state);
	return cw_text_read(at, CW_POINTER_SIZE) == (uintptr_t)pointer;
}

int cw_text_unwritable(uintptr_t at)
{
	return cw_fail(CW_EUNWRITABLE, "the text at 0x%lx did not take a write through 0x%lx", at,
		       alias_of(at));
}

int cw_text_write_at_boot(uintptr_t at, cw_insn insn)
{
	if (cw_text_read(at, cw_isa.insn_size) == insn)
		return 0;
	cw_text_written_at_boot++;
	return cw_text_write(at, insn, cw_isa.insn_size) ? 0 : cw_text_unwritable(at);
}
