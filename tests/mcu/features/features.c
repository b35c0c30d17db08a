/*
 * features.c: plays the scene that the first line of its input names, under the commands that the
 * image starts with.
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake.h>
#include <callwake/port.h>

#define GATED __attribute__((noinline, used))

#define ROUNDS	       5
#define SLOW_SPINS     20000
#define IDLE_THOUSANDS 30000
#define STREAMED       400
#define UNMAPPED       0xf0000000

static volatile int sink;

GATED static int add(int left, int right)
{
	return left + right + sink;
}

GATED static int twice(int value)
{
	return add(value, value) + sink;
}

GATED static void slow(void)
{
	for (int i = 0; i < SLOW_SPINS; i++)
		sink = 0;
}

GATED static void step(int round)
{
	cw_counter("round", round);
	if (twice(round) == 6)
		slow();
	sink = 0;
}

static void play_calls(void)
{
	for (int round = 0; round < ROUNDS; round++)
		step(round);
}

GATED static void thousand_instructions(void)
{
	__asm__ volatile(".rept 995; nop; .endr");
}

/* Nothing is recorded meanwhile. The test knows how long an instruction takes. */
GATED static void idle(void)
{
	for (int i = 0; i < IDLE_THOUSANDS; i++)
		thousand_instructions();
}

static void play_idle(void)
{
	idle();
	add(1, 2);
}

GATED static void crash(void)
{
	sink = ((int (*)(void))UNMAPPED)();
}

static void play_crash(void)
{
	twice(1);
	crash();
}

static jmp_buf landing;

GATED static void leap(void)
{
	longjmp(landing, 1);
}

GATED static int survive(void)
{
	if (!setjmp(landing))
		leap();
	return add(20, 22);
}

static void play_longjmp(void)
{
	printf("result: %d\n", survive());
}

GATED static void choose(struct cw_thread *next)
{
	cw_thread_switch(next);
	sink = 0;
}

/* The first thread is left with a call that never returns, on the stack that switches run on. */
static void play_switch(void)
{
	static void (*volatile start_scheduler)(void) = leap;
	static struct cw_thread threads[2];
	static struct cw_frame frames[2][4];

	cw_thread_add(&threads[0], "first", frames[0], 4);
	cw_thread_add(&threads[1], "second", frames[1], 4);
	cw_thread_switch(&threads[0]);
	if (!setjmp(landing)) {
		start_scheduler();
		exit(EXIT_FAILURE);
	}
	cw_thread_switch(&threads[1]);
	choose(&threads[0]);
	printf("result: %d\n", add(20, 22));
}

static void play_stream(void)
{
	for (int i = 0; i < STREAMED; i++) {
		twice(i);
		while (i % 8 == 0 && cw_stream_drain() > 0)
			continue;
	}
}

GATED static void hang(void)
{
	printf("hanging\n");
	while (!sink)
		continue;
}

static void play_hang(void)
{
	for (int i = 0; i < STREAMED; i++)
		step(0);
	hang();
}

int main(void)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "calls\n", play_calls },   { "idle\n", play_idle },
		{ "crash\n", play_crash },   { "longjmp\n", play_longjmp },
		{ "stream\n", play_stream }, { "hang\n", play_hang },
		{ "switch\n", play_switch },
	};
	char line[16] = "";

	if (!fgets(line, sizeof(line), stdin))
		return EXIT_FAILURE;
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(line, scenes[i].name) == 0)
			scenes[i].play();
	}
	return 0;
}
