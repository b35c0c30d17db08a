/* tally.c: the figures of a function's profile. */
#include "format/tally.h"

#define MOST_TICKS (INT64_MAX / 8) /* so that the sums below hold even a damaged dump's */

static int64_t sane(int64_t ticks)
{
	if (ticks < 0)
		return 0;
	return ticks < MOST_TICKS ? ticks : MOST_TICKS;
}

static void put_overhead_back(struct cw_tally *tally, bool has_callees)
{
	int64_t overhead = (int64_t)(tally->overhead >> CW_COST_SHIFT);
	int64_t each = tally->timed ? (int64_t)((uint64_t)overhead / tally->timed) : 0;

	tally->total += overhead;
	tally->self = has_callees ? CW_NOT_KNOWN : tally->self + overhead;
	tally->shortest = has_callees ? CW_NOT_KNOWN : tally->shortest + each;
	tally->longest = has_callees ? CW_NOT_KNOWN : tally->longest + each;
}

void cw_tally_present(struct cw_tally *tally, bool is_raw)
{
	uint64_t own =
		(uint64_t)tally->self + tally->absence.interrupted + tally->absence.switched_out;
	bool has_callees = (uint64_t)tally->total != own || tally->nested;
	int64_t absent;

	tally->self = sane(tally->self);
	tally->shortest = sane(tally->shortest);
	tally->longest = sane(tally->longest);
	tally->nested = sane(tally->nested);
	tally->open = sane(tally->open);
	tally->absence.interrupted = (uint64_t)sane((int64_t)tally->absence.interrupted);
	tally->absence.switched_out = (uint64_t)sane((int64_t)tally->absence.switched_out);
	absent = (int64_t)(tally->absence.interrupted + tally->absence.switched_out);
	tally->total = sane(tally->total) > absent ? sane(tally->total) : absent;
	/* Callees that keep step with the clock's ticks can sum to less than nothing. */
	if (tally->self > tally->total - absent)
		tally->self = tally->total - absent;
	if (tally->overhead && tally->longest > tally->total)
		tally->longest = tally->total;
	if (tally->shortest > tally->longest)
		tally->shortest = tally->longest;
	if (is_raw && tally->overhead)
		put_overhead_back(tally, has_callees);
	if (!tally->timed) {
		tally->shortest = CW_NOT_KNOWN;
		tally->longest = CW_NOT_KNOWN;
	}
}
