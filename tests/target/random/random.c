/*
 * random.c: runs the program in its input, a list of numbers, and prints what a unit of work takes.
 * Each function follows that list until it is told to return.
 */
#include <setjmp.h>

#include "check.h"

#define MAX_STEPS	2048
#define MAX_DEPTH	64
#define ROUNDS_PER_UNIT 4000

enum step {
	CALL, /* and which function */
	RETURN,
	WORK, /* and how many units */
	JUMP, /* and out of how many calls */
};

static int steps[MAX_STEPS];
static const int *next = steps;
static jmp_buf landings[MAX_DEPTH];

static void f0(int depth);
static void f1(int depth);
static void f2(int depth);
static void f3(int depth);
static void f4(int depth);

static void (*const functions[])(int depth) = { f0, f1, f2, f3, f4 };

CW_NOTRACE __attribute__((noinline)) static void work(long units)
{
	for (volatile long i = 0; i < units * ROUNDS_PER_UNIT; i++)
		continue;
}

CW_NOTRACE __attribute__((noinline)) static void follow(int depth)
{
	/* NOLINTNEXTLINE(bugprone-unused-return-value): the script goes on either way */
	setjmp(landings[depth]);
	for (int step = *next++; step != RETURN; step = *next++) {
		int number = *next++;

		if (step == CALL)
			functions[number](depth + 1);
		else if (step == WORK)
			work(number);
		else
			longjmp(landings[depth - number], 1);
	}
}

#define FUNCTION(name)                      \
	SUBJECT static void name(int depth) \
	{                                   \
		follow(depth);              \
		__asm__ volatile("");       \
	}

FUNCTION(f0)
FUNCTION(f1)
FUNCTION(f2)
FUNCTION(f3)
FUNCTION(f4)

int main(void)
{
	size_t count = 0;
	uint64_t began;
	uint64_t unit;
	uintptr_t irq;

	while (count < MAX_STEPS && scanf("%d", &steps[count]) == 1)
		count++;
	irq = k_irq_save();
	began = k_time_ns();
	work(100);
	unit = (k_time_ns() - began) / 100;
	follow(0);
	k_irq_restore(irq);
	printf("unit: %lu\n", unit);
	return EXIT_SUCCESS;
}
