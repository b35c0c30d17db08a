/* pairing.c: format/pair.h with a small pool, against stacks that have no limit. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "format/pair.h"

#define THREADS	  4
#define POOL_SIZE 13
#define MAX_DEPTH 6
#define DEEPEST	  10

struct thread {
	struct cw_call_stack stack;
	struct {
		uint32_t site;
		uint64_t time;
		bool is_timed;
	} calls[DEEPEST];
	uint32_t depth;
};

static size_t count_timed(const struct thread *threads)
{
	size_t count = 0;

	for (const struct thread *thread = threads; thread < threads + THREADS; thread++) {
		for (size_t i = 0; i < thread->depth; i++)
			count += thread->calls[i].is_timed;
	}
	return count;
}

static void enter(struct cw_pairing *pairing, struct thread *thread, bool has_room, uint64_t time)
{
	uint32_t depth = thread->depth++;

	thread->calls[depth].site = 4 + 4 * (uint32_t)(random() % 3);
	thread->calls[depth].time = time;
	thread->calls[depth].is_timed =
		has_room && depth < MAX_DEPTH && (!depth || thread->calls[depth - 1].is_timed);
	assert_int_equal(!!cw_pair_enter(pairing, &thread->stack, thread->calls[depth].site, time),
			 thread->calls[depth].is_timed);
}

static void leave(struct cw_pairing *pairing, struct thread *thread)
{
	enum cw_line_kind kind = CW_LINE_CLOSE;
	uint32_t depth = --thread->depth;
	uint32_t call = cw_pair_leave(pairing, &thread->stack, thread->calls[depth].site, &kind);

	assert_int_equal(kind, CW_LINE_CLOSE);
	assert_int_equal(!!call, thread->calls[depth].is_timed);
	if (call)
		assert_int_equal(pairing->pool[call].entered, thread->calls[depth].time);
}

static void a_full_pool_loses_times_and_never_depths(void **unused)
{
	struct cw_open_call pool[POOL_SIZE];
	struct cw_pairing pairing = { .pool = pool,
				      .pool_size = POOL_SIZE,
				      .max_depth = MAX_DEPTH };
	struct thread threads[THREADS] = { 0 };
	unsigned refusals = 0;

	(void)unused;
	for (uint64_t time = 0; time < 100000; time++) {
		struct thread *thread = &threads[random() % THREADS];
		bool has_room = count_timed(threads) < POOL_SIZE - 1;

		if (random() % 200 == 0) {
			cw_pair_forget(&pairing, &thread->stack);
			thread->depth = 0;
		} else if (!thread->depth || (thread->depth < DEEPEST && random() % 2)) {
			enter(&pairing, thread, has_room, time);
			refusals += !has_room;
		} else {
			leave(&pairing, thread);
		}
		assert_int_equal(thread->stack.depth, thread->depth);
	}
	assert_true(refusals > 1000);
}

static void a_return_from_another_site_pairs_with_nothing(void **unused)
{
	struct cw_open_call pool[POOL_SIZE];
	struct cw_pairing pairing = { .pool = pool,
				      .pool_size = POOL_SIZE,
				      .max_depth = MAX_DEPTH };
	struct cw_call_stack stack = { 0 };

	(void)unused;
	cw_pair_enter(&pairing, &stack, 4, 1);
	cw_pair_enter(&pairing, &stack, 8, 2);
	for (uint32_t site = 4; site <= 8; site += 4) {
		enum cw_line_kind kind = CW_LINE_CLOSE;

		assert_int_equal(cw_pair_leave(&pairing, &stack, site, &kind), 0);
		assert_int_equal(kind, CW_LINE_ORPHAN);
		assert_int_equal(stack.depth, 0);
	}
}

static void calls_outlive_only_a_switch_that_misses_no_run(void **unused)
{
	static const struct {
		enum cw_note type;
		uint32_t run;
		bool keeps;
	} steps[] = {
		{ CW_NOTE_SWITCH, 0, false }, /* the first: nothing is known before it */
		{ CW_NOTE_SWITCH, 1, true },
		{ CW_NOTE_SWITCH, 3, false },
		{ CW_NOTE_START, 4, false },
		{ CW_NOTE_SWITCH, 5, true },
		{ CW_NOTE_SWITCH, CW_RUNS_MASK, false },
		{ CW_NOTE_SWITCH, 0, true }, /* the count wraps */
	};
	struct cw_open_call pool[POOL_SIZE];
	struct cw_pairing pairing = { .pool = pool,
				      .pool_size = POOL_SIZE,
				      .max_depth = MAX_DEPTH };
	struct cw_call_stack stack = { 0 };

	(void)unused;
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		struct cw_slot note = { .what = steps[i].type << 2 | CW_KIND_NOTE,
					.detail = steps[i].run << CW_THREAD_ID_BITS | 1 };

		cw_pair_enter(&pairing, &stack, 4, i);
		cw_pair_switch_in(&pairing, &stack, &note, 0, 0);
		assert_int_equal(stack.depth > 0, steps[i].keeps);
	}
}

static void a_thread_from_an_unseen_cpu_loses_its_calls_though_its_runs_agree(void **unused)
{
	struct cw_open_call pool[POOL_SIZE];
	struct cw_pairing pairing = { .pool = pool,
				      .pool_size = POOL_SIZE,
				      .max_depth = MAX_DEPTH };
	struct cw_call_stack stack = { 0 };

	(void)unused;
	for (uint32_t run = 0; run < 3; run++) {
		struct cw_slot note = { .what = CW_NOTE_SWITCH << 2 | CW_KIND_NOTE,
					.detail = run << CW_THREAD_ID_BITS | 1 };

		cw_pair_enter(&pairing, &stack, 4, run);
		cw_pair_switch_in(&pairing, &stack, &note, run == 2, 0);
		assert_int_equal(stack.depth, run == 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_pool_loses_times_and_never_depths),
		cmocka_unit_test(a_return_from_another_site_pairs_with_nothing),
		cmocka_unit_test(calls_outlive_only_a_switch_that_misses_no_run),
		cmocka_unit_test(a_thread_from_an_unseen_cpu_loses_its_calls_though_its_runs_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
