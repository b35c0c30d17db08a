/*
 * sweep.c: disturbs a traced call at each instruction address that the input lists.
 *
 * A breakpoint there raises a real interrupt, which is taken when the breakpoint's handler returns,
 * or a real NMI, which is taken at once. Their handlers call traced code.
 */
#include "breakpoint.h"
#include "direct/direct.h"

#define MAX_ADDRESSES 4096

enum disturbance {
	INTERRUPT,
	NMI,
	MIGRATION,
	DISTURBANCES
};

struct mode {
	const char *commands;
	long events; /* for each call of subject() and of in_handler() */
	long outer_events;
	void (*before_call)(void);
};

static struct {
	uintptr_t address;
	unsigned hits; /* a bit for each disturbance that arrived exactly there */
} points[MAX_ADDRESSES], *point;

static size_t point_count;
static enum disturbance disturbance;
static atomic_bool requested;
static atomic_long handler_calls;
static atomic_long hook_calls;
static atomic_long hook_returns;
static long subject_calls;
static long recorded_calls;
static long recorded_in_handlers;
static long timed_calls;
static struct cw_hook hook = COUNTING_HOOK(&hook_calls);

uintptr_t __real_cw_trap_enter(struct cw_trap *trap, uintptr_t pc);
uintptr_t __wrap_cw_trap_enter(struct cw_trap *trap, uintptr_t pc);
void __real_cw_nmi_enter(struct cw_nmi *nmi);
void __wrap_cw_nmi_enter(struct cw_nmi *nmi);

static bool without_rewind;
static bool without_lane;

CW_NOTRACE uintptr_t __wrap_cw_trap_enter(struct cw_trap *trap, uintptr_t pc)
{
	uintptr_t rewound = __real_cw_trap_enter(trap, pc);

	return without_rewind ? pc : rewound;
}

CW_NOTRACE void __wrap_cw_nmi_enter(struct cw_nmi *nmi)
{
	__real_cw_nmi_enter(nmi);
	if (without_lane)
		cw_this_cpu()->ring = nmi->ring;
}

SUBJECT static long subject(long a, long b, long c)
{
	return a * 100 + b * 10 + c;
}

/* It calls itself once. Only the modes that need calls within calls trace it. */
SUBJECT static long outer(long n, bool is_nested)
{
	return OPAQUE(is_nested ? subject(n, 2, 3) : outer(n, true));
}

SUBJECT static long in_handler(long n)
{
	return n + 1;
}

CW_NOTRACE static bool disturb(uintptr_t *pc)
{
	(void)pc;
	clear_breakpoint();
	requested = true;
	if (disturbance != NMI) {
		k_send_ipi(k_cpu_index());
		return true;
	}
	k_send_nmi(k_cpu_index());
	SPIN_UNTIL(!requested);
	return true;
}

SUBJECT static void handle(uintptr_t pc)
{
	if (!requested)
		return;
	if (disturbance == NMI || pc == point->address)
		point->hits |= 1u << disturbance;
	CHECK_EQUAL(in_handler(5), 6);
	if (disturbance == MIGRATION)
		k_thread_pin(thrd_current(), 1u << (k_cpu_index() ^ 1));
	handler_calls++;
	requested = false;
}

static void handle_ipi(uintptr_t pc)
{
	if (disturbance != NMI)
		handle(pc);
}

static void call_at_point(const struct mode *mode, bool hooked)
{
	const struct cw_frame *top = cw_this_thread()->top;
	uint64_t events_before = events().made;
	long hooks_before = hook_calls;
	long calls = 1 - handler_calls;

	if (mode->before_call)
		mode->before_call();
	set_breakpoint(point->address);
	CHECK_EQUAL(outer(subject_calls, false), subject_calls * 100 + 23);
	clear_breakpoint();
	SPIN_UNTIL(!requested);
	subject_calls++;

	calls += handler_calls;
	CHECK(cw_this_thread()->top == top);
	CHECK_EQUAL(events().made - events_before, calls * mode->events + mode->outer_events);
	CHECK_EQUAL(hook_calls - hooks_before, hooked ? calls : 0);
	CHECK(hook_returns == direct_calls && (!hook.returned || hook_returns == hook_calls));
	recorded_calls += mode->events > 0;
	timed_calls += mode->events > 1;
	recorded_in_handlers += mode->events ? calls - 1 : 0;
}

static void sweep(const struct mode *mode, bool hooked)
{
	COMMAND(mode->commands);
	for (disturbance = 0; disturbance < DISTURBANCES; disturbance++) {
		for (point = points; point < points + point_count; point++)
			call_at_point(mode, hooked);
	}
}

#define SWEEP(hooked, ...) sweep(&(const struct mode){ .commands = __VA_ARGS__ }, hooked)

static void sweep_recorders(bool hooked)
{
	SWEEP(hooked, "resume; function subject in_handler", .events = 1);
	SWEEP(hooked, "graph subject in_handler", .events = 2);
	SWEEP(hooked, "pause");
}

static void hide_a_call(void)
{
	uintptr_t irq = k_irq_save();

	cw_this_thread()->overhead += CW_FRAME_KINDS;
	k_irq_restore(irq);
}

/* As the end of the buffer does. */
static void take_room_away(void)
{
	uintptr_t irq = k_irq_save();

	cw_this_cpu()->ring->limit = NULL;
	k_irq_restore(irq);
}

static void sweep_options(void)
{
	SWEEP(false, "resume; function subject in_handler --thread !nobody", .events = 1);
	SWEEP(false, "function subject in_handler --thread nobody");
	SWEEP(false, "off; graph subject in_handler --args 8 --ret", .events = 2,
	      .before_call = hide_a_call);
	SWEEP(false, "graph subject in_handler --args 8 --ret", .events = 2);
	SWEEP(false, "pause");
	SWEEP(false, "resume", .events = 2, .before_call = take_room_away);
	SWEEP(false, "graph subject in_handler --min 1000s");
	SWEEP(false, "graph subject in_handler --min 1000s --args 8");
	SWEEP(false, "graph subject in_handler --thread nobody");
	SWEEP(false, "off; graph outer subject --depth 2", .outer_events = 4);
	SWEEP(false, "off; graph subject in_handler; trigger subject > 1000s stack", .events = 2);
	SWEEP(false, "resume", .events = 2, .before_call = take_room_away);
	COMMAND("trigger --remove all; off");
}

/* As a command on another CPU does. */
static void take_tallies_away(void)
{
	uintptr_t irq = k_irq_save();

	cw_this_cpu()->tallies = NULL;
	k_irq_restore(irq);
}

static void sweep_profile(void)
{
	long subjects_before = subject_calls;
	long handlers_before = handler_calls;

	SWEEP(false, "profile subject in_handler outer");
	SWEEP(false, "resume", .before_call = take_tallies_away);
	printf("profiled: %ld\nprofiled in handlers: %ld\n", subject_calls - subjects_before,
	       handler_calls - handlers_before);
	SWEEP(false, "pause");
}

CW_NOTRACE static void check_return(struct cw_hook *unused, struct cw_return *call)
{
	(void)unused;
	hook_returns += call->result == 6 || call->result % 100 == 23;
}

int main(void)
{
	const char *mutation = read_mode();

	without_rewind = !strcmp(mutation, "without-rewind");
	without_lane = !strcmp(mutation, "without-lane");
	while (point_count < MAX_ADDRESSES && scanf("%lx", &points[point_count].address) == 1)
		point_count++;

	run_on(0);
	k_set_time_slice(PATIENCE_NS);
	k_on_breakpoint(disturb);
	k_on_ipi(handle_ipi);
	k_on_nmi(handle);
	COMMAND("buffer 16M");

	sweep_recorders(false);
	hook.returned = check_return;
	hook.direct = (const void *)direct_trampoline;
	CHECK_EQUAL(cw_hook_attach(&hook, "subject in_handler"), 0);
	sweep_recorders(true);

	/* Each alone, and so on its own fast path. */
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	hook = (struct cw_hook)COUNTING_HOOK(&hook_calls);
	CHECK_EQUAL(cw_hook_attach(&hook, "subject in_handler"), 0);
	SWEEP(true, "off; resume");
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	sweep_options();
	sweep_profile();

	printf("recorded: %ld\ntimed: %ld\nrecorded in handlers: %ld\n", recorded_calls,
	       timed_calls, recorded_in_handlers);
	for (point = points; point < points + point_count; point++)
		printf("hits %lx %u\n", point->address, point->hits);
	COMMAND("dump");
	return 0;
}
