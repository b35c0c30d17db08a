/*
 * explore.c: runs a scenario under many schedules.
 *
 *   model SCENARIO all          every schedule: a depth-first search that skips known states
 *   model SCENARIO SEED RUNS    random schedules, over weak memory
 *
 * RELAX=FILE:FIRST:LAST in the environment takes the order from the atomics on those lines.
 *
 * A state is all static data and every thread's stack, so this file keeps its own on the heap.
 */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "model.h"

#define STACK_SIZE  (128 * 1024ul)
#define MAX_CHOICES 200000
#define STATE_SLOTS (1ul << 24)
#define SCRUBBED    1024

extern char __data_start[], _end[];

struct fiber {
	ucontext_t context;
	char *stack;
	const char *sp; /* NULL until it has run */
};

static struct explorer {
	const char *scenario;
	bool all;
	uint64_t seed;
	uint64_t random;
	uint64_t runs;
	uint64_t finished;
	void *kept[KEPT_COUNT];

	struct {
		char file[64];
		int first;
		int last;
	} relaxed;

	struct {
		uint8_t taken;
		uint8_t options;
	} path[MAX_CHOICES];
	size_t replayed; /* choices that the last run left for this one */
	size_t depth;
	uint64_t *states;
	uint64_t state_count;

	ucontext_t home;
	struct fiber fibers[MAX_THREADS];
	struct fiber *running;
} *explorer;

void violation(const char *format, ...)
{
	va_list arguments;

	printf("violation: ");
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	if (explorer->all)
		printf("\nin schedule %lu of %s\n", explorer->runs, explorer->scenario);
	else
		printf("\nrepeat with: %s %lu 1\n", explorer->scenario, explorer->seed);
	fflush(stdout);
	_exit(EXIT_FAILURE);
}

static void report_crash(int signal)
{
	violation("the library crashed with signal %d", signal);
}

bool exploring_all(void)
{
	return explorer->all;
}

uint64_t current_run(void)
{
	return explorer->runs;
}

static void *must_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		abort();
	return memory;
}

void *kept_across_runs(enum kept which, size_t size)
{
	if (!explorer->kept[which])
		explorer->kept[which] = must_allocate(size);
	return explorer->kept[which];
}

int model_order(int order, const char *file, int line)
{
	bool is_relaxed = line >= explorer->relaxed.first && line <= explorer->relaxed.last &&
			  !strcmp(file, explorer->relaxed.file);

	return is_relaxed ? __ATOMIC_RELAXED : order;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* Most words are zero, and skipping them is much faster than mixing them. */
static uint64_t hash_words(uint64_t hash, const char *start, const char *end)
{
	for (const uint64_t *word = (const uint64_t *)start; word < (const uint64_t *)end; word++) {
		if (*word)
			hash = mix(hash + (uintptr_t)word, *word);
	}
	return hash;
}

static bool is_new_state(void)
{
	uint64_t hash = hash_words(1, __data_start, _end);
	size_t slot;

	for (const struct fiber *fiber = explorer->fibers; fiber < explorer->fibers + MAX_THREADS;
	     fiber++) {
		if (fiber->sp)
			hash = hash_words(hash, fiber->sp, fiber->stack + STACK_SIZE);
	}
	for (slot = hash % STATE_SLOTS; explorer->states[slot]; slot = (slot + 1) % STATE_SLOTS) {
		if (explorer->states[slot] == hash)
			return false;
	}
	if (++explorer->state_count > STATE_SLOTS / 2)
		violation("the scenario has too many states to explore");
	explorer->states[slot] = hash;
	return true;
}

/* Its caller has put every live register on the stack, above this frame. */
__attribute__((noinline)) static void note_stack_pointer(void)
{
	explorer->running->sp = __builtin_frame_address(0);
	explorer->running->sp += 2 * sizeof(void *);
}

/* What dead frames left behind would show through later ones, and tell equal states apart. */
__attribute__((noinline)) static void scrub_dead_frames(void)
{
	char dead[SCRUBBED];

	explicit_bzero(dead, sizeof(dead));
}

static void leave_run(void)
{
	setcontext(&explorer->home);
}

__attribute__((noinline)) static unsigned follow_path(unsigned options)
{
	size_t depth = explorer->depth;

	if (depth < explorer->replayed)
		return explorer->path[depth].taken;
	if (!is_new_state())
		leave_run();
	explorer->path[depth].taken = 0;
	explorer->path[depth].options = (uint8_t)options;
	return 0;
}

static unsigned random_below(unsigned limit)
{
	explorer->random = explorer->random * 6364136223846793005 + 1442695040888963407;
	return (unsigned)(explorer->random >> 33) % limit;
}

__attribute__((noinline)) unsigned choose(unsigned options)
{
	unsigned taken;

	if (explorer->depth == MAX_CHOICES)
		violation("the run does not end");
	if (explorer->all) {
		__builtin_unwind_init();
		note_stack_pointer();
		taken = follow_path(options);
		scrub_dead_frames();
	} else {
		taken = random_below(options);
	}
	explorer->depth++;
	return taken;
}

unsigned choose_weighted(const unsigned *weights, unsigned options)
{
	unsigned total = 0;
	unsigned drawn;
	unsigned option;

	for (option = 0; option < options; option++)
		total += explorer->all ? weights[option] != 0 : weights[option];
	if (!total)
		violation("no CPU can go on");

	drawn = choose(total);
	for (option = 0;; option++) {
		unsigned share = explorer->all ? weights[option] != 0 : weights[option];

		if (drawn < share)
			return option;
		drawn -= share;
	}
}

void fiber_start(unsigned thread, void (*function)(void))
{
	struct fiber *fiber = &explorer->fibers[thread];

	memset(fiber->stack + STACK_SIZE - SCRUBBED, 0, SCRUBBED);
	getcontext(&fiber->context);
	fiber->context.uc_stack = (stack_t){ .ss_sp = fiber->stack, .ss_size = STACK_SIZE };
	makecontext(&fiber->context, function, 0);
}

__attribute__((noinline)) void fiber_switch(unsigned thread)
{
	struct fiber *from = explorer->running;

	if (from) {
		__builtin_unwind_init();
		note_stack_pointer();
	}
	explorer->running = &explorer->fibers[thread];
	if (!from)
		setcontext(&explorer->running->context);
	else if (from != explorer->running)
		swapcontext(&from->context, &explorer->running->context);
	scrub_dead_frames();
}

void run_ends(void)
{
	explorer->finished++;
	leave_run();
	abort();
}

static void run_once(const char *pristine)
{
	volatile bool started = false;

	memcpy(__data_start, pristine, (size_t)(_end - __data_start));
	for (size_t i = 0; i < MAX_THREADS; i++)
		explorer->fibers[i].sp = NULL;
	explorer->running = NULL;
	explorer->depth = 0;
	explorer->random = mix(explorer->seed, 1);
	explorer->runs++;

	getcontext(&explorer->home);
	if (!started) {
		started = true;
		scenario_run(explorer->scenario);
	}
}

/* Moves on to the next untried option of the latest choice that has one. */
static bool backtrack(void)
{
	for (size_t depth = explorer->depth; depth > 0; depth--) {
		if (++explorer->path[depth - 1].taken < explorer->path[depth - 1].options) {
			explorer->replayed = depth;
			return true;
		}
	}
	return false;
}

int main(int argc, char **argv)
{
	size_t size = (size_t)(_end - __data_start);
	char *pristine;

	if (argc != (argc > 2 && !strcmp(argv[2], "all") ? 3 : 4)) {
		fputs("usage: model SCENARIO all | SEED RUNS\n", stderr);
		return 2;
	}
	explorer = must_allocate(sizeof(*explorer));
	explorer->states = must_allocate(STATE_SLOTS * sizeof(uint64_t));
	for (size_t i = 0; i < MAX_THREADS; i++)
		explorer->fibers[i].stack = must_allocate(STACK_SIZE);
	explorer->scenario = argv[1];
	explorer->all = argc == 3;
	explorer->seed = strtoull(argv[2], NULL, 10);
	if (getenv("RELAX"))
		sscanf(getenv("RELAX"), "%63[^:]:%d:%d", explorer->relaxed.file,
		       &explorer->relaxed.first, &explorer->relaxed.last);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = report_crash }, NULL);
	pristine = memcpy(must_allocate(size), __data_start, size);

	for (;; explorer->seed++) {
		run_once(pristine);
		if (explorer->all ? !backtrack() : explorer->runs >= strtoull(argv[3], NULL, 10))
			break;
	}
	if (!explorer->finished)
		violation("no schedule came to an end");
	printf("schedules: %lu, states: %lu\n", explorer->runs, explorer->state_count);
	free(pristine);
	return EXIT_SUCCESS;
}
