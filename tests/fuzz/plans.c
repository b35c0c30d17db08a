/*
 * plans.c: reads the input as the digits of a probe's plan, with the checksum that chance would not
 * give it. What is accepted must be within bounds, and read the same after it is written again.
 */
#include <string.h>

#include "format/plan.h"
#include "fuzz.h"

#define MAX_POINTS 16

struct whole_plan {
	struct cw_plan_head head;
	struct cw_plan_point points[MAX_POINTS];
};

static bool read_plan(struct cw_span word, struct whole_plan *whole)
{
	struct cw_plan plan = cw_plan_open(word);

	memset(whole, 0, sizeof(*whole));
	whole->head = plan.head;
	for (size_t i = 0; i < plan.head.points && i < MAX_POINTS; i++)
		cw_plan_pass_point(&plan, &whole->points[i]);
	return !plan.is_damaged && !cw_span_size(plan.in) && plan.head.points <= MAX_POINTS;
}

static struct cw_span write_plan(struct whole_plan *whole, char *word)
{
	struct cw_plan plan = { .out = word + 1, .head = whole->head };

	*word = CW_PLAN_MARK;
	cw_plan_pass_head(&plan);
	for (size_t i = 0; i < whole->head.points; i++) {
		const char *start = plan.out;

		cw_plan_pass_point(&plan, &whole->points[i]);
		MUST(plan.out - start <= CW_PLAN_PART_SIZE);
	}
	cw_plan_seal(&plan, word + 1);
	return (struct cw_span){ word, plan.out };
}

/* The library uses these as sizes and indexes. */
static void check_bounds(const struct cw_plan_point *point)
{
	const struct cw_step *step = &point->step;

	MUST(step->original.size <= CW_MAX_INSN_SIZE && step->code.size <= CW_MAX_INSN_SIZE);
	MUST(step->distance_at + sizeof(int32_t) <= CW_MAX_INSN_SIZE);
	MUST(step->sets < CW_BASES && step->base < CW_BASES);
	for (size_t i = 0; i < CW_MAX_VARIABLES; i++) {
		MUST(point->variables[i].base < CW_BASES);
		MUST(point->variables[i].size <= sizeof(uint64_t));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	static char first[(MAX_POINTS + 2) * CW_PLAN_PART_SIZE];
	static char second[sizeof(first)];
	char *word = malloc(1 + size + CW_PLAN_PART_SIZE);
	struct cw_plan sealed = { .out = word + 1 + size };
	struct whole_plan whole;

	*word = CW_PLAN_MARK;
	memcpy(word + 1, input, size);
	cw_plan_seal(&sealed, word + 1);
	if (read_plan((struct cw_span){ word, sealed.out }, &whole)) {
		struct cw_span written;

		for (size_t i = 0; i < whole.head.points; i++)
			check_bounds(&whole.points[i]);
		written = write_plan(&whole, first);
		MUST(read_plan(written, &whole));
		MUST(cw_spans_equal(written, write_plan(&whole, second)));
	}
	free(word);
	return 0;
}
