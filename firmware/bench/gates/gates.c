/*
 * gates.c: the instructions that tracing adds to a call on a microcontroller, under -icount.
 * A function with a known number of nops tells how many ticks an instruction takes.
 */
#include <stdio.h>
#include <stdlib.h>

#include <callwake.h>
#include <callwake/port.h>

#include "subjects.h"

#define CALLS 20000
#define NOPS  100

static volatile int sink;

WITHOUT_SITE static void bare_subject(void)
{
	__asm__ volatile("");
}

/* The store keeps the nops from being taken for a site. */
WITHOUT_SITE static void subject_with_nops(void)
{
	sink = 0;
	__asm__ volatile(".rept 100; nop; .endr");
}

WITHOUT_SITE static void subject_without_nops(void)
{
	sink = 0;
}

static void ungated_subject(void)
{
	__asm__ volatile("");
}

static void gated_subject(void)
{
	__asm__ volatile("");
}

__attribute__((noinline)) static uint64_t ticks_of(void (*volatile subject)(void))
{
	uint64_t start = cw_clock();

	for (int i = 0; i < CALLS; i++)
		subject();
	return cw_clock() - start;
}

static void measure(const char *key, const char *command, void (*subject)(void))
{
	uint64_t bare;
	uint64_t nops;
	unsigned tenths;

	if (cw_command("off") || cw_command(command))
		exit(EXIT_FAILURE);
	bare = ticks_of(bare_subject);
	nops = ticks_of(subject_with_nops) - ticks_of(subject_without_nops);
	tenths = (unsigned)(((ticks_of(subject) - bare) * NOPS * 10 + nops / 2) / nops);
	printf("figure %s %u.%u\n", key, tenths / 10, tenths % 10);
}

int main(void)
{
	measure("not-gated", "", ungated_subject);
	measure("gated-off", "", gated_subject);
	measure("function", "function *", gated_subject);
	measure("graph", "graph *", gated_subject);
	measure("values", "graph * --args 2 --ret", gated_subject);
	measure("short", "graph * --min 1ms", gated_subject);
	measure("profile", "profile *", gated_subject);
	measure("maxstack", "maxstack *", gated_subject);
	measure("cover", "cover *", gated_subject);
	measure("instrumented", "", instrumented_subject);
	return 0;
}
