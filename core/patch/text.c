/* text.c: writes the text through its writable mapping, and reads it back. */
#include "patch/text.h"

struct cw_range cw_ranges[CW_MAX_RANGES];
size_t cw_text_written_at_boot;

const struct cw_range *cw_range_at(uintptr_t at, size_t size)
{
	cw_for_each_range(range) {
		if (cw_range_holds(range, at, size))
			return range;
	}
	return NULL;
}

/* A microcontroller has no way to write its text, and links nothing that would. */
#if !CW_MICROCONTROLLER

#include <cache.h>

static CW_FOLDS const struct cw_range *range_of(uintptr_t at)
{
	return CW_MODULES ? cw_range_at(at, 1) : cw_ranges;
}

/* How to write one range. */
struct writer {
	uintptr_t to_alias;
	uintptr_t (*open)(uintptr_t address);
	void (*close)(uintptr_t address);
};

static CW_FOLDS struct writer writer_for(const struct cw_range *range)
{
	return (struct writer){
		.to_alias = range->alias ? range->alias - range->start : 0,
		.open = cw_system.port->open_text,
		.close = cw_system.port->close_text,
	};
}

static CW_FOLDS void store_pointer(uintptr_t alias, uintptr_t pointer)
{
	if (_Alignof(cw_text_pointer) == 1 && alias % CW_POINTER_SIZE) {
		/* Only an exchange is sure to write a misaligned pointer whole. */
		(void)cw_exchange((uintptr_t *)alias, pointer);
	} else {
		/* [subscriber-published] Pairs with the acquire in load_subscriber(). */
		cw_store_release((uintptr_t *)alias, pointer);
	}
}

/* Returns whether the text took the write. */
static CW_FOLDS bool store(struct writer writer, struct cw_write write, size_t size)
{
	/* [writable-mapping] */
	uintptr_t alias = write.at + writer.to_alias;

	if (writer.open)
		alias = writer.open(write.at);
	if (size == CW_POINTER_SIZE)
		store_pointer(alias, (uintptr_t)write.bytes);
	else
		cw_isa_store(alias, write.bytes, size);
	if (writer.close)
		writer.close(write.at);
	if (size < cw_isa.insn_size)
		write.bytes &= ((cw_insn)1 << (8 * size)) - 1;
	/* [read-back] */
	return cw_text_read(write.at, size) == write.bytes;
}

int cw_text_write(uintptr_t at, cw_insn bytes, size_t size)
{
	const struct cw_write write = { at, bytes };
	uintptr_t irq = cw_irq_save();
	bool took;

	/* So that the compiler knows it: only a module is written in other sizes. */
	if (!CW_MODULES && size != CW_POINTER_SIZE)
		size = cw_isa.insn_size;
	took = store(writer_for(range_of(at)), write, size);
	cw_isa_publish(&write, 1);
	cw_isa_resync();
	cw_irq_restore(irq);
	return took ? 0 : cw_text_unwritable(at);
}

/* A trap is as short as any instruction, so code is always aligned for one. */
bool cw_text_write_unused(uintptr_t at, const uint8_t *code, size_t size)
{
	const size_t unit = cw_isa.trap_size;
	uintptr_t irq = cw_irq_save();
	bool took = true;

	for (size_t done = 0; took && done < size; done += unit) {
		const struct cw_write write = { at + done, cw_insn_read(code + done, unit) };

		took = store(writer_for(range_of(at)), write, unit);
		cw_isa_publish(&write, 1);
	}
	cw_isa_resync();
	cw_irq_restore(irq);
	return took;
}

static CW_HOT void store_each(struct cw_run *run, struct writer writer,
			      const struct cw_write *write, const struct cw_write *end, size_t size)
{
	do {
		if (!store(writer, *write, size))
			run->refused = write->at;
	} while (++write < end);
}

/* Most ports have no brackets. For them, each common size gets a loop in which it is a constant. */
static void store_in_range(struct cw_run *run, const struct cw_range *range,
			   const struct cw_write *first, const struct cw_write *end)
{
	const struct writer writer = writer_for(range);
	const struct writer plain = { .to_alias = writer.to_alias };
	size_t size = run->size;

	if (!CW_HOT_IS_INLINED || writer.open || writer.close)
		store_each(run, writer, first, end, size);
	else if (size == CW_POINTER_SIZE)
		store_each(run, plain, first, end, CW_POINTER_SIZE);
	else if (size == sizeof(uint32_t))
		store_each(run, plain, first, end, sizeof(uint32_t));
	else if (size == cw_isa.trap_size)
		store_each(run, plain, first, end, cw_isa.trap_size);
	else
		store_each(run, plain, first, end, cw_isa.insn_size);
}

void cw_text_write_run(struct cw_run *run, size_t count)
{
	const struct cw_write *end = run->writes + count;
	/* [one-cpu-writes] A barrier completes only its own CPU's work, so stay on this one. */
	uintptr_t irq = cw_irq_save();

	while (end > run->writes) {
		const struct cw_range *range = range_of(end[-1].at);
		const struct cw_write *first = run->writes;

		while (first->at - range->start >= range->size)
			first++;
		store_in_range(run, range, first, end);
		end = first;
	}
	/* A pointer is data. It is never fetched, and needs no cache upkeep. */
	if (run->size != CW_POINTER_SIZE) {
		/* [run-published] */
		cw_isa_publish(run->writes, count);
	}
	cw_irq_restore(irq);
}

void cw_text_write_run_at_boot(struct cw_run *run, size_t count)
{
	cw_text_written_at_boot += count;
	cw_text_write_run(run, count);
}

void cw_text_explain_unexpected(uintptr_t at, cw_insn expected)
{
	cw_fail(CW_EUNEXPECTED,
		"unexpected bytes at 0x%lx: 0x%llx, not 0x%llx; is a breakpoint set there?",
		(unsigned long)at, (unsigned long long)cw_text_read(at, cw_isa.insn_size),
		(unsigned long long)expected);
}

void cw_text_explain_unwritable(uintptr_t at)
{
	cw_fail(CW_EUNWRITABLE, "the text at 0x%lx did not take a write through 0x%lx",
		(unsigned long)at, (unsigned long)(at + writer_for(range_of(at)).to_alias));
}

void cw_run_flush(struct cw_run *run)
{
	if (run->next != run->writes)
		run->flush(run, (size_t)(run->next - run->writes));
	run->next = run->writes;
}

int cw_run_finish(struct cw_run *run)
{
	cw_run_flush(run);
	return run->refused ? cw_text_unwritable(run->refused) : 0;
}

#endif
