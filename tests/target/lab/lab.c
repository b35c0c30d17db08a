/*
 * lab.c: obeys its input. A line is a command, or ".ACTION [ARGUMENT [TIMES]]", or one of:
 *
 *   .cpu N              moves to that CPU
 *   .both ACTION ...    does it in two threads at once, called left and right, on CPUs 0 and 1
 *   .ahead              reads all the input first, so that its interrupts disturb no call
 *   .name TEXT          names the thread
 *   .mark TEXT          makes a mark, a span and a counter of that name
 */
#include <callwake/editor.h>

#include "base/cpus.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/thread.h"
#include "platform.h"
#include "subjects.h"

#define LINE_SLOTS 8

SUBJECT static double add(double first, double second)
{
	return first + second;
}

/* Where a test can see it, even after a crash. */
static void feed_watchdog(void)
{
	k_uart_put('~');
}

static void feed_with_floating_point(void)
{
	k_uart_put((char)add('~' - 0.5, 0.5));
}

SUBJECT static long overflow(long depth)
{
	return depth < 0 ? 0 : OPAQUE(overflow(OPAQUE(depth + 1))) + 1;
}

CW_NOTRACE static void fault(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)regs;
	*(volatile long *)hook->data = 1;
}

/* On every function, so that it would fault again in whatever reports the fault. */
static void fault_in_hook(long unused)
{
	static struct cw_hook hook = { .entry = fault };

	(void)unused;
	CHECK_EQUAL(cw_hook_attach(&hook, "leaf k_console_write_unlocked *printf_r"), 0);
	outer(1);
}

static void panic_under_a_bad_hook(long unused)
{
	static struct cw_hook hook = { .entry = fault };

	(void)unused;
	CHECK_EQUAL(cw_hook_attach(&hook, "k_console_write_unlocked *printf_r"), 0);
	k_panic("as planned");
}

static bool loop_for_ever(struct cw_thread *thread, void *is_holding)
{
	(void)thread;
	*(atomic_int *)is_holding = true;
	while (leaf(0))
		continue;
	return true;
}

static int hold_locks_for_ever(void *is_holding)
{
	run_on(1);
	k_irq_save();
	CHECK_EQUAL(cw_lock(), 0);
	return cw_threads_any(loop_for_ever, is_holding);
}

/* Another CPU has the command lock and that of the threads, and takes no interrupts. */
static void panic_beside_a_dead_cpu(long unused)
{
	static atomic_int is_holding;

	(void)unused;
	run_on(0);
	start(hold_locks_for_ever, &is_holding);
	SPIN_UNTIL(is_holding);
	k_panic("as planned");
}

static void watch_dumps(long with_fp)
{
	k_on_dump_line(with_fp ? feed_with_floating_point : feed_watchdog);
}

static long lines_to_panic;

static void count_down_to_panic(void)
{
	if (!--lines_to_panic)
		k_panic("as planned");
}

static void panic_at_line(long line)
{
	lines_to_panic = line;
	k_on_dump_line(count_down_to_panic);
}

static void stop_for_good(long unused)
{
	(void)unused;
	puts("stopped");
	k_irq_save();
	for (;;)
		continue;
}

/* The first calls in a row that would fill a cache line, from the middle of the ring on. */
static struct cw_slot *find_calls(const struct cw_ring *ring)
{
	struct cw_slot *slot = ring->start + (ring->next - ring->start) / 2;

	for (size_t calls = 0; calls < LINE_SLOTS; slot++)
		calls = cw_slot_kind(slot) == CW_KIND_CALL ? calls + 1 : 0;
	return slot - LINE_SLOTS;
}

/* As a reset would: the header, a ring, one record, or a cache line that was not written back. */
static void damage(long part)
{
	struct cw_header *header = cw_system.header;
	struct cw_ring *ring = header->rings;
	struct cw_slot *line = find_calls(ring);

	if (part == 0)
		header->is.clock_hz ^= 1;
	else if (part == 1)
		ring->end += 1 << 24;
	else if (part == 2)
		line->time ^= UINT64_C(1) << 40;
	for (size_t i = 0; part == 3 && i < LINE_SLOTS; i++)
		line[i].time -= header->is.clock_hz;
}

enum absence {
	BACK,
	DEAF,
	OFFLINE,
	DEAF_AND_BUSY, /* calls leaf() at both ends, with no interrupt or switch between */
};

static atomic_int is_away;

static int stay_away(void *context)
{
	enum absence how = (enum absence)(uintptr_t)context;
	uintptr_t irq;

	run_on(1);
	irq = k_irq_save();
	if (how == OFFLINE)
		cw_cpu_offline();
	if (how == DEAF_AND_BUSY)
		OPAQUE(leaf(0));
	is_away = true;
	/* Calls nothing, as an offline CPU must not run code with sites. */
	while (is_away)
		continue;
	if (how == OFFLINE)
		CHECK_EQUAL(cw_cpu_online(1), 0);
	if (how == DEAF_AND_BUSY)
		OPAQUE(leaf(0));
	k_irq_restore(irq);
	return 0;
}

/* Of CPU 1. */
static void away(long how)
{
	static thrd_t thread;

	if (how == BACK) {
		is_away = false;
		finish(thread);
	} else {
		thread = start(stay_away, (void *)how);
		YIELD_UNTIL(is_away);
	}
}

static void write_nothing(const char *text, size_t length)
{
	(void)text;
	(void)length;
}

/* Leaves only the polled writer working. */
static void mute_port(long unused)
{
	(void)unused;
	((struct cw_port *)cw_system.port)->write = write_nothing;
}

/* As a main loop would, which has no thread to spare. */
static void drain(long may_come_second)
{
	/* The kernel's own thread drains too, whenever this one waits for its next line. */
	CHECK(cw_stream_drain() >= (may_come_second ? 0 : 1));
}

static void hide_traps(long hidden)
{
	((struct cw_port *)cw_system.port)->reports_traps = !hidden;
}

static void print_cleaning(const void *start, size_t size)
{
	(void)start;
	if (size > 1 << 30)
		puts("cleaning without end");
}

/* As the overflow of a neighbour's stack would. */
static void freeze_beside_a_wild_thread(long unused)
{
	static struct cw_frame frames[4];
	static struct cw_thread thread;

	(void)unused;
	((struct cw_port *)cw_system.port)->clean_cache = print_cleaning;
	cw_thread_add(&thread, "wild", frames, COUNT(frames));
	thread.top = NULL;
	cw_freeze();
}

/* As a port's mistakes would. */
static void misuse(long which)
{
	if (which == 0)
		cw_ipi();
	else
		cw_cpus_fence();
}

static atomic_int nmis;

static void handle_nmi(uintptr_t pc)
{
	(void)pc;
	outer(1);
	nmis++;
}

static void nmi(long cpu)
{
	int before = nmis;

	k_on_nmi(handle_nmi);
	k_send_nmi((unsigned)cpu);
	SPIN_UNTIL(nmis != before);
}

static int call_leaf(void *unused)
{
	(void)unused;
	return (int)leaf(0);
}

/* It returns after `off`, and after another thread has run. */
SUBJECT static void turn_off_inside(long unused)
{
	(void)unused;
	COMMAND("off");
	OPAQUE(finish(start(call_leaf, NULL)));
}

static void edit(long size)
{
	static char line[64];
	static char history[24];
	struct cw_editor editor = { .line = line,
				    .line_size = (size_t)size,
				    .history = history,
				    .history_size = sizeof(history) };
	const char *keys = "ab\rcdefghij\rklmnopqr\rstuvwxyz\r\x10\x10\x10\x10\r0123456789\r\x10\r";

	for (; *keys; keys++) {
		if (cw_editor_type(&editor, *keys))
			printf("entered: %s\n", line);
	}
}

#define ACTION(function) { #function, (void (*)(long))(void (*)(void))(function) }

static const struct {
	const char *name;
	void (*run)(long argument);
} actions[] = {
	ACTION(leaf),
	ACTION(middle),
	ACTION(outer),
	ACTION(recurse),
	ACTION(busy),
	ACTION(sleepy),
	ACTION(jumper),
	ACTION(small_result),
	ACTION(wide_result),
	ACTION(call_typed),
	ACTION(call_twins),
	ACTION(overflow),
	ACTION(fault_in_hook),
	ACTION(watch_dumps),
	ACTION(panic_beside_a_dead_cpu),
	ACTION(stop_for_good),
	ACTION(damage),
	ACTION(unhooker),
	ACTION(away),
	ACTION(hide_traps),
	ACTION(freeze_beside_a_wild_thread),
	ACTION(misuse),
	ACTION(nmi),
	ACTION(turn_off_inside),
	ACTION(edit),
	ACTION(drain),
	ACTION(panic_at_line),
	ACTION(mute_port),
	ACTION(panic_under_a_bad_hook),
};

static void act(const char *line)
{
	size_t length = strcspn(line, " ");
	char *rest;
	long argument = strtol(line + length, &rest, 0);
	long times = *rest ? strtol(rest, NULL, 0) : 1;
	size_t i = 0;

	while (strlen(actions[i].name) != length || strncmp(line, actions[i].name, length) != 0)
		CHECK(++i < COUNT(actions));
	while (times--)
		actions[i].run(argument);
}

static const char *shared_line;
static atomic_int ready;

static int act_beside(void *cpu)
{
	k_thread_name(cpu ? "right" : "left");
	run_on(cpu != NULL);
	ready++;
	YIELD_UNTIL(ready == 2);
	act(shared_line);
	return 0;
}

static void act_twice(const char *line)
{
	thrd_t left;

	shared_line = line;
	ready = 0;
	left = start(act_beside, NULL);
	finish(start(act_beside, &ready));
	finish(left);
}

static void make_marks(const char *text)
{
	static int evaluated;

	cw_span_begin(text);
	cw_mark_value(text, -(INT64_C(1) << 40));
	cw_counter(text, ++evaluated);
	cw_span_end(text);
	printf("evaluated: %d\n", evaluated);
}

static FILE *read_ahead(void)
{
	static char text[4096];

	return fmemopen(text, fread(text, 1, sizeof(text), stdin), "r");
}

int main(void)
{
	static char line[8192];
	FILE *input = stdin;

	run_on(0);
	while (fgets(line, sizeof(line), input)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strcmp(line, ".ahead"))
			input = read_ahead();
		else if (!strncmp(line, ".cpu ", strlen(".cpu ")))
			run_on((unsigned)strtoul(line + strlen(".cpu "), NULL, 0));
		else if (!strncmp(line, ".both ", strlen(".both ")))
			act_twice(line + strlen(".both "));
		else if (!strncmp(line, ".name ", strlen(".name ")))
			k_thread_name(line + strlen(".name "));
		else if (!strncmp(line, ".mark ", strlen(".mark ")))
			make_marks(line + strlen(".mark "));
		else if (*line == '.')
			act(line + 1);
		else
			printf("result: %d\n", cw_command(line));
	}
	return 0;
}
