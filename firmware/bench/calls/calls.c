/* calls.c: instructions added per call. */
#include <threads.h>

#include <callwake/hook.h>
#include <callwake/port.h>

#include "bench.h"
#include "subjects.h"

#define MAX_UNRELATED 200
#define CALLS	      200000 /* wraps the buffer several times */
#define SMALL_BUFFER  65536
#define PAINTED	      8192
#define PAINT	      0xa5

int __real_cw_start(const struct cw_port *port);
int __wrap_cw_start(const struct cw_port *port);

/* `--cpu` needs another CPU to name. One that really ran would add to the count. */
CW_NOTRACE int __wrap_cw_start(const struct cw_port *port)
{
	static struct cw_port with_absent_cpu;

	with_absent_cpu = *port;
	with_absent_cpu.cpus++;
	return __real_cw_start(&with_absent_cpu);
}

CW_NOTRACE static double cost_of(void (*subject)(void))
{
	uintptr_t irq = k_irq_save();
	uint64_t start = k_clock();
	double instructions;

	for (unsigned i = 0; i < CALLS; i++)
		subject();
	instructions = instructions_since(start);
	k_irq_restore(irq);
	return instructions / CALLS;
}

/* Called through a pointer, so that every subject is measured by the same loop. */
static double (*volatile measure)(void (*subject)(void)) = cost_of;

CW_NOTRACE __attribute__((noinline)) static void paint_stack(uintptr_t *lowest)
{
	volatile uint8_t stack[PAINTED];

	for (size_t i = 0; i < PAINTED; i++)
		stack[i] = PAINT;
	*lowest = (uintptr_t)stack; /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

/* The deepest that any of the calls goes, counted from an arbitrary place. */
CW_NOTRACE static double stack_of(void (*subject)(void))
{
	uintptr_t irq = k_irq_save();
	uintptr_t lowest;
	size_t untouched = 0;

	paint_stack(&lowest);
	for (unsigned i = 0; i < CALLS; i++)
		subject();
	while (((const volatile uint8_t *)lowest)[untouched] == PAINT)
		untouched++;
	k_irq_restore(irq);
	return -(double)(untouched & ~(size_t)7);
}

static void print_stack(const char *key)
{
	double (*volatile measure_stack)(void (*subject)(void)) = stack_of;

	print_figure(key, measure_stack(traced_subject) - measure_stack(bare_subject));
}

static void print_stacks(void)
{
	command("clear; function traced_subject");
	print_stack("stack-function");
	command("off; profile traced_subject");
	print_stack("stack-profile");
	command("off; graph traced_subject --args 2 --ret");
	print_stack("stack-values");
	command("clear; graph traced_subject");
	print_stack("stack-graph");
	command("trigger traced_subject > 0ns stack");
	print_stack("stack-trigger");
	command("trigger --remove all; off");
}

static void print_cost(const char *key, void (*subject)(void))
{
	print_figure(key, measure(subject) - measure(bare_subject));
}

static void print_recorder(const char *key, const char *commands, uint64_t events_per_call)
{
	command(commands);
	print_cost(key, traced_subject);
	command("off");
	require(status_now().events.made == events_per_call * CALLS,
		"the events were not recorded");
}

static void print_options(void)
{
	print_recorder("values", "clear; graph traced_subject --args 2 --ret", 2);
	print_recorder("short", "clear; graph traced_subject --min 1ms", 0);
	print_recorder("kept", "clear; graph traced_subject --depth 8", 2);
	print_recorder("not-root", "clear; graph traced_subject --root stamps_stored", 0);
	print_recorder("not-thread", "clear; graph traced_subject --thread nobody", 0);
	print_recorder("not-cpu", "clear; graph traced_subject --cpu 1", 0);
	print_recorder("paused", "clear; graph traced_subject; pause", 0);
	command("resume");
	print_recorder("watched", "clear; graph traced_subject; trigger traced_subject > 1s stack",
		       2);
	command("trigger --remove all");
}

CW_NOTRACE static void mask_briefly(void)
{
	k_irq_restore(k_irq_save());
}

/* With interrupts on, or the masks would be nested ones. */
CW_NOTRACE static double cost_unmasked(void (*subject)(void))
{
	uint64_t start = k_clock();

	for (unsigned i = 0; i < CALLS / 10; i++)
		subject();
	return instructions_since(start) / (CALLS / 10.0);
}

static mtx_t turn_lock;
static cnd_t turn_taken;
static bool is_partners_turn;

CW_NOTRACE static void pass_turn(bool to_partner)
{
	is_partners_turn = to_partner;
	cnd_signal(&turn_taken);
	while (is_partners_turn == to_partner)
		cnd_wait(&turn_taken, &turn_lock);
}

CW_NOTRACE static int be_partner(void *unused)
{
	(void)unused;
	mtx_lock(&turn_lock);
	for (;;)
		pass_turn(false);
	return 0;
}

CW_NOTRACE static void wake_each_other(void)
{
	pass_turn(true);
}

static void print_added(const char *key, const char *commands, void (*subject)(void), double times)
{
	double without = cost_unmasked(subject);

	command(commands);
	print_figure(key, (cost_unmasked(subject) - without) / times);
	command("off");
}

static void print_findings(void)
{
	thrd_t partner;

	print_recorder("maxstack", "clear; maxstack traced_subject", 0);
	print_recorder("cover", "clear; cover traced_subject", 0);
	command("cover traced_subject; cover traced_subject");
	print_cost("covered", traced_subject);
	command("off; clear; graph float_subject --args 2 --ret");
	print_cost("floats", (void (*)(void))float_subject);
	command("off; clear");

	k_set_time_slice(UINT64_C(1000000000000));
	k_thread_pin(thrd_current(), 1);
	print_added("irqsoff", "irqsoff", mask_briefly, 1);
	mtx_init(&turn_lock, mtx_plain);
	cnd_init(&turn_taken);
	mtx_lock(&turn_lock);
	require(thrd_create(&partner, be_partner, NULL) == thrd_success, "no thread");
	k_thread_pin(partner, 1);
	print_added("wakeup", "wakeup", wake_each_other, 2);
}

/* One traced call around the loop takes up the only level that is recorded. */
__attribute__((noinline)) static void print_too_deep(void)
{
	print_cost("too-deep", traced_subject);
	__asm__ volatile("");
}

static void print_depth(void)
{
	command("clear; graph traced_subject print_too_deep --depth 1");
	print_too_deep();
	command("off");
	require(status_now().events.made == 2, "the depth was not kept to");
}

/* From how many calls a full buffer holds. The kernel keeps a sixteenth for NMIs. */
static void print_buffer_bytes(void)
{
	command("buffer 64K; graph traced_subject");
	measure(traced_subject);
	command("off");
	print_figure("buffer", SMALL_BUFFER * 15.0 / 16 / ((double)status_now().events.kept / 2));
}

CW_NOTRACE static void do_nothing(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)hook;
	(void)regs;
}

CW_NOTRACE static void count_call(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)regs;
	++*(unsigned *)hook->data;
}

/* An empty callback leaves no proof that it ran, so one that counts goes the same way first. */
static void print_callback(const char *key, unsigned flags)
{
	unsigned calls = 0;
	struct cw_hook counting = { .entry = count_call, .data = &calls, .flags = flags };
	struct cw_hook empty = { .entry = do_nothing, .flags = flags };

	require(!cw_hook_attach(&counting, "traced_subject"), cw_last_error());
	measure(traced_subject);
	require(!cw_hook_detach(&counting) && calls == CALLS, "the callback did not run");
	require(!cw_hook_attach(&empty, "traced_subject"), cw_last_error());
	print_cost(key, traced_subject);
	require(!cw_hook_detach(&empty), cw_last_error());
}

static void print_callbacks(void)
{
	static const size_t steps[] = { 1, 10, MAX_UNRELATED };
	static struct cw_hook unrelated[MAX_UNRELATED];
	size_t attached = 0;
	char key[32];

	print_callback("callback", CW_HOOK_NO_FP);
	print_callback("callback-fp", 0);
	for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]); i++) {
		for (; attached < steps[i]; attached++) {
			unrelated[attached].entry = do_nothing;
			require(!cw_hook_attach(&unrelated[attached], "stamps_stored"),
				cw_last_error());
		}
		snprintf(key, sizeof(key), "callback-%zu", attached);
		print_callback(key, CW_HOOK_NO_FP);
	}
}

int main(void)
{
	command("patch qemu-rewrite off; buffer 1M");
	print_recorder("off", "clear", 0);
	print_recorder("function", "clear; function traced_subject", 1);
	print_recorder("graph", "clear; graph traced_subject", 2);
	print_recorder("profile", "clear; profile traced_subject", 0);
	command("top 1");
	print_options();
	print_depth();
	print_buffer_bytes();
	print_stacks();
	print_cost("instrumented", instrumented_subject);
	require(stamps_stored() == 2ul * CALLS, "the hook did not run");
	print_callbacks();
	print_findings();
	return EXIT_SUCCESS;
}
