/* stacks.c: prints the hooked calls that each CPU and thread has open. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "view/stacks.h"

static void print_place(const struct dump *dump, uint64_t address, bool with_offset)
{
	const struct function *function =
		dump_function(dump, dump_function_at(dump, address - 1, AT_THE_END));

	put_terminal_text(stdout, function->full_name);
	if (with_offset && !function->module)
		printf(function->size ? "+0x%lx" : " 0x%lx", address - function->address);
}

/* Several subscribers can hook one call. */
static bool is_same_call(const struct open_frame *a, const struct open_frame *b)
{
	return a->thread == b->thread && a->resume == b->resume && a->sp == b->sp;
}

/* Prints the thread whose frames begin at `first`, and returns where the next one's do. */
static size_t print_frames(const struct dump *dump, size_t first)
{
	const struct open_frame *frames = (struct open_frame *)dump->frames->data;
	unsigned number = 0;
	size_t i;

	for (i = first; i < dump->frames->len && frames[i].thread == frames[first].thread; i++) {
		bool is_last =
			i + 1 == dump->frames->len || frames[i + 1].thread != frames[i].thread;

		if (!frames[i].resume || (!is_last && is_same_call(&frames[i], &frames[i + 1])))
			continue;
		printf("  #%-2u ", number++);
		print_place(dump, frames[i].resume, false);
		if (frames[i].caller == dump->image->return_trampoline) {
			fputs(" <- a tail call", stdout);
		} else {
			fputs(" <- ", stdout);
			print_place(dump, frames[i].caller, true);
		}
		putchar('\n');
	}
	if (!number)
		puts("  no hooked call is open");
	return i;
}

static void print_thread_name(const struct dump *dump, uint32_t thread)
{
	put_terminal_text(stdout, dump_thread_name(dump, thread));
	printf("-%u", thread);
}

static bool is_running(const struct dump *dump, uint32_t thread)
{
	array_for_each(struct cpu_state, cpu, dump->cpus) {
		if (cpu->thread == thread)
			return true;
	}
	return false;
}

static const char *state_of(const struct cpu_state *cpu)
{
	if (!cpu->online)
		return ", offline";
	return cpu->trap_depth ? ", in an interrupt" : "";
}

void print_stacks(const struct dump *dump)
{
	const struct open_frame *frames = (struct open_frame *)dump->frames->data;

	array_for_each(struct cpu_state, cpu, dump->cpus) {
		size_t first = 0;

		printf("CPU %u: ", cpu->id);
		print_thread_name(dump, cpu->thread);
		puts(state_of(cpu));
		while (first < dump->frames->len && frames[first].thread != cpu->thread)
			first++;
		if (first < dump->frames->len)
			print_frames(dump, first);
	}
	for (size_t i = 0; i < dump->frames->len;) {
		if (is_running(dump, frames[i].thread)) {
			i++;
			continue;
		}
		fputs("Not running: ", stdout);
		print_thread_name(dump, frames[i].thread);
		putchar('\n');
		i = print_frames(dump, i);
	}
}
