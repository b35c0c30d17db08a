/*
 * soak.c: several threads take the steps of steps.c at random, while workers, interrupts and NMIs
 * make traced calls. Input: a seed, the batches to reach, and the seconds to run; 0 for no limit.
 *
 * First one thread takes every step in turn, which must use each command and each of its keywords.
 */
#include "base/image.h"
#include "soak.h"

#define COMMANDERS   3
#define MAX_STEPS    128
#define OTHER_THINGS 4

bool alone = true;

static thread_local uint64_t random_state;
static atomic_bool is_running[MAX_STEPS];
static atomic_long steps_taken;
static uint64_t wanted_batches;
static uint64_t end_ns;

unsigned random_below(size_t limit)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return (unsigned)((random_state >> 33) % limit);
}

static void take(const struct step *step)
{
	atomic_bool *running = &is_running[step - steps];

	if (step->line) {
		command(step->line, random_patterns());
	} else if (!atomic_exchange(running, true)) {
		step->run();
		*running = false;
	}
	steps_taken++;
	await_round();
}

/* For the middle of a step, so that what it has set up meets other commands and the workers. */
void do_other_things(void)
{
	await_round();
	for (unsigned left = alone ? 0 : random_below(OTHER_THINGS + 1); left;) {
		const struct step *step = &steps[random_below(step_count)];

		if (step->line) {
			take(step);
			left--;
		}
	}
}

static uint64_t batches(void)
{
	struct cw_patch_status status = patch_status();

	return status.batches[CW_PROTOCOL_SWAP] + status.batches[CW_PROTOCOL_TRAP] +
	       status.batches[CW_PROTOCOL_RENDEZVOUS];
}

static int take_every_step(void *seed)
{
	random_state = (uintptr_t)seed;
	run_on(0);
	divert_stdout();
	CHECK(step_count <= MAX_STEPS);
	for (size_t i = 0; i < step_count; i++)
		take(&steps[i]);
	return 0;
}

static int take_random_steps(void *seed)
{
	random_state = (uintptr_t)seed;
	k_thread_name("commander");
	divert_stdout();
	while ((!wanted_batches || batches() < wanted_batches) && k_time_ns() < end_ns)
		take(&steps[random_below(step_count)]);
	return 0;
}

static void soak(uintptr_t seed, uint64_t seconds)
{
	thrd_t commanders[COMMANDERS];

	finish(start(take_every_step, (void *)seed));
	check_all_were_used();

	alone = false;
	end_ns = seconds ? k_time_ns() + seconds * 1000000000 : UINT64_MAX;
	for (size_t i = 0; i < COMMANDERS; i++)
		commanders[i] = start(take_random_steps, (void *)(seed * COMMANDERS + i));
	for (size_t i = 0; i < COMMANDERS; i++)
		finish(commanders[i]);
}

int main(void)
{
	char *after_boot;
	uintptr_t seed;
	uint64_t seconds;
	long lines;

	COMMAND("off; clear");
	after_boot = copy_text();
	CHECK_EQUAL(scanf("%lu %lu %lu", &seed, &wanted_batches, &seconds), 3);
	printf("seed: %lu\n", seed);
	k_set_time_slice(5 * FAST_SLICE_NS);
	COMMAND("patch timeout 60000; buffer 4K");
	divert_output();

	start_workers();
	soak(seed, seconds);
	stop_workers();

	COMMAND("off; clear; patch log off; patch arming boot");
	/* A free slot keeps its last instructions. */
	memcpy(after_boot + (cw_image.probe_slots - cw_text_start), cw_image.probe_slots,
	       (size_t)CW_PROBE_SLOTS * CW_PROBE_SLOT_SIZE);
	CHECK(text_equals(after_boot));
	free(after_boot);
	lines = restore_output();
	COMMAND("patch");
	printf("batches made: %lu, steps: %ld, lines of dumps: %ld\n", batches(), (long)steps_taken,
	       lines);
	printf("rounds of calls: %ld, NMIs: %ld, hook calls: %ld, module calls: %ld\n",
	       (long)rounds, (long)nmis, (long)hook_calls, (long)guest_calls);
	printf("probe calls: %ld\n", (long)probe_calls);
	return 0;
}
