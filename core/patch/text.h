/* text.h: where the text lies, and reading and writing it. */
#ifndef CW_PATCH_TEXT_H
#define CW_PATCH_TEXT_H

#include <callwake/config.h>
#include <callwake/module.h>
#include <encode.h>

#include "base/atomic.h"
#include "base/error.h"
#include "base/inline.h"
#include "base/system.h"

#define CW_MAX_RANGES (1 + (CW_MODULES ? CW_MAX_MODULES : 0))

/* A stretch of text: the image's first, then modules'. Changed under the command lock. */
struct cw_range {
	uintptr_t start;
	size_t size; /* 0 in a free one */
	uintptr_t alias;
	struct cw_site *sites; /* by ascending address */
	size_t site_count;
	uintptr_t veneers; /* one for each trampoline, or 0 if its sites call those straight */
};

extern struct cw_range cw_ranges[CW_MAX_RANGES];

#define cw_for_each_range(range) \
	for (struct cw_range *range = cw_ranges; (range) < cw_ranges + CW_MAX_RANGES; (range)++)

static inline void cw_describe_image(struct cw_range *range, const struct cw_port *port)
{
	range->start = (uintptr_t)cw_image.text_start;
	range->size = (size_t)(cw_image.text_end - cw_image.text_start);
	range->alias = port->text_alias;
}

/* An interval of offsets from the start of the image's text. It is empty if first > last. */
struct cw_bounds {
	uint32_t first;
	uint32_t last;
};

static CW_FOLDS bool cw_range_holds(const struct cw_range *range, uintptr_t at, size_t size)
{
	/* [range-found] For interrupts, which have no lock; pairs with cw_range_open(). */
	size_t whole = CW_MODULES ? cw_load_acquire(&range->size) : range->size;

	return size <= whole && at - range->start <= whole - size;
}

const struct cw_range *cw_range_at(uintptr_t at, size_t size);

static CW_FOLDS bool cw_text_holds(uintptr_t at, size_t size)
{
	return CW_MODULES ? cw_range_at(at, size) != NULL : cw_range_holds(cw_ranges, at, size);
}

/* The nop that this CPU takes. */
static CW_FOLDS cw_insn cw_text_nop(void)
{
	if (cw_isa.basic_nop != cw_isa.nop && cw_system.port->basic_nop)
		return cw_isa.basic_nop;
	return cw_isa.nop;
}

typedef const volatile uint32_t CW_ISA_ALIGNMENT cw_text_word;
typedef const volatile uintptr_t CW_ISA_ALIGNMENT cw_text_pointer;

/* Reads a pointer, an instruction or a part of one. */
static CW_FOLDS cw_insn cw_text_read(uintptr_t at, size_t size)
{
	const volatile uint8_t *code = (const volatile uint8_t *)at;
	const size_t word = sizeof(cw_text_word);

	if (size == CW_POINTER_SIZE)
		return *(cw_text_pointer *)at;
	if (size == word)
		return *(cw_text_word *)at;
	if (size < word)
		return cw_insn_read(code, size);
	return *(cw_text_word *)at | cw_insn_read(code + word, size - word) << (8 * word);
}

/* These leave the messages of the errors below. */
void cw_text_explain_unexpected(uintptr_t at, cw_insn expected);
void cw_text_explain_unwritable(uintptr_t at);

static CW_FOLDS int cw_text_unwritable(uintptr_t at)
{
	if (CW_MESSAGES)
		cw_text_explain_unwritable(at);
	return CW_EUNWRITABLE;
}

/* Fails unless the text holds that instruction. */
static CW_FOLDS int cw_text_expect(uintptr_t at, cw_insn insn)
{
	if (cw_text_read(at, cw_isa.insn_size) == insn)
		return 0;
	if (CW_MESSAGES)
		cw_text_explain_unexpected(at, insn);
	return CW_EUNEXPECTED;
}

/* The same, for an address that is not yet known to lie in the text. */
static CW_FOLDS int cw_text_check(uintptr_t at, cw_insn insn)
{
	if (!cw_text_holds(at, cw_isa.insn_size))
		return cw_fail(CW_EUNREADABLE, "0x%lx is outside the text", (unsigned long)at);
	return cw_text_expect(at, insn);
}

/*
 * Without CW_SMP: writes a pointer or an instruction, which this CPU then sees at once. One CPU
 * has no other to wait for, so its barriers are cheap.
 */
int cw_text_write(uintptr_t at, cw_insn bytes, size_t size);

/* Writes code that no CPU is running, and that this one then sees. False if the text refuses. */
bool cw_text_write_unused(uintptr_t at, const uint8_t *code, size_t size);

typedef void cw_code_visitor(uintptr_t at, size_t size, void *context);

/*
 * With CW_SMP, writes are gathered into runs, so that cache upkeep pays for its barriers once in
 * each run. Interrupts are masked for that long. Telling other CPUs is left to the caller.
 * Without CW_SMP, a run passes each write on to cw_text_write().
 */
#define CW_RUN_LENGTH (CW_SMP ? 32 : 1)

struct cw_write {
	uintptr_t at;
	cw_insn bytes;
};

struct cw_run {
	/* Deals with the first `count` writes. It may change them. */
	void (*flush)(struct cw_run *run, size_t count);
	size_t size;	   /* of each write: CW_POINTER_SIZE for pointers, and less for code */
	uintptr_t refused; /* where the text did not take a write, or 0 */
	struct cw_write *next;
	struct cw_write writes[CW_RUN_LENGTH]; /* those of one range are neighbours */
};

/* The usual `flush`. It works in any context. */
void cw_text_write_run(struct cw_run *run, size_t count);

static CW_FOLDS void cw_run_begin(struct cw_run *run, size_t size)
{
	run->size = size;
	run->refused = 0;
	if (CW_SMP) {
		run->flush = cw_text_write_run;
		run->next = run->writes;
	}
}

/* These two are only for CW_SMP. */
void cw_run_flush(struct cw_run *run);
int cw_run_finish(struct cw_run *run);

/* Only without CW_SMP can it fail, and then the run is over. */
static CW_FOLDS int cw_run_add(struct cw_run *run, uintptr_t at, cw_insn bytes)
{
	struct cw_write *write;

	if (!CW_SMP)
		return cw_text_write(at, bytes, run->size);
	write = run->next++;
	write->at = at;
	write->bytes = bytes;
	if (run->next == run->writes + CW_RUN_LENGTH)
		cw_run_flush(run);
	return 0;
}

static CW_FOLDS int cw_run_end(struct cw_run *run)
{
	return CW_SMP ? cw_run_finish(run) : 0;
}

extern size_t cw_text_written_at_boot; /* instructions and pointers */

void cw_text_write_run_at_boot(struct cw_run *run, size_t count);

/* These two are for code that is not shared yet. They write only what differs, and count it. */
static CW_FOLDS void cw_run_begin_at_boot(struct cw_run *run, size_t size)
{
	cw_run_begin(run, size);
	if (CW_SMP)
		run->flush = cw_text_write_run_at_boot;
}

static CW_HOT int cw_run_update(struct cw_run *run, uintptr_t at, cw_insn bytes, size_t size)
{
	bool is_pointer = size == CW_POINTER_SIZE;

	if (cw_text_read(at, is_pointer ? CW_POINTER_SIZE : cw_isa.insn_size) == bytes)
		return 0;
	if (CW_SMP)
		return cw_run_add(run, at, bytes);
	cw_text_written_at_boot++;
	return cw_text_write(at, bytes, size);
}

#endif
