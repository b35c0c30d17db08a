/* publish.c: makes a module's text ready to run, and to reach the trampolines. */
#include "base/error.h"
#include "patch/patcher.h"
#include "patch/text.h"
#include "site/site.h"

static bool reaches_trampolines(uintptr_t from)
{
	cw_insn insn;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++) {
		if (!cw_isa.call(from, cw_trampolines, which, &insn))
			return false;
	}
	return true;
}

static int write_words(uintptr_t at, const uint32_t *words, size_t count)
{
	struct cw_run run;
	int error = 0;

	cw_run_begin(&run, sizeof(*words));
	for (size_t i = 0; i < count && !error; i++)
		error = cw_run_add(&run, at + i * sizeof(*words), words[i]);
	return error ?: cw_run_end(&run);
}

static int write_veneers(uintptr_t at)
{
	for (unsigned which = 0; which < CW_FIRST_TRAMPOLINES; which++) {
		uint32_t words[CW_VENEER_WORDS];
		int error;

		if (!cw_isa.veneer || !cw_isa.veneer(at, cw_trampolines[which], words))
			return cw_fail(CW_ERANGE, "code at 0x%lx cannot reach the trampolines",
				       (unsigned long)at);
		error = write_words(at, words, CW_VENEER_WORDS);
		if (error)
			return error;
		at += sizeof(words);
	}
	return 0;
}

int cw_range_connect(struct cw_range *range, uintptr_t veneers)
{
	uintptr_t last = range->start + range->size - sizeof(uint32_t);

	if (!veneers || (reaches_trampolines(range->start) && reaches_trampolines(last)))
		return 0;
	range->veneers = veneers;
	return write_veneers(veneers);
}

/* Writing each word over itself gives it the cache upkeep of any other change. */
int cw_range_publish(const struct cw_range *range)
{
	const uint32_t *words = (const uint32_t *)range->start;
	int error = write_words(range->start, words, range->size / sizeof(*words));

	return error ?: cw_text_resync_all();
}
