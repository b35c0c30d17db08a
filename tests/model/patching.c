/* patching.c: who patches what while who runs it, and what must hold throughout. */
#include <string.h>

#include "base/cpus.h"
#include "model.h"
#include "hook/dispatch.h"
#include "hook/set.h"
#include "hook/subscribe.h"
#include "patch/key.h"

#define ALL_FUNCTIONS ((1u << FUNCTIONS) - 1)
#define LOG_RECORDS   48
#define RANDOM_STEPS  6

static struct cw_text_record log_memory[LOG_RECORDS];
static unsigned patchers;

/* Each patching thread has one. */
static struct subscriber {
	struct cw_hook hook;
	bool alive;	  /* false once it could have been freed */
	unsigned watches; /* functions that it is sure to be on */
	unsigned changes;
} subscribers[2];

/* Counts, for the call that each context is making, how often each subscriber saw it. */
struct call {
	unsigned seen[CW_COUNT(subscribers)];
	struct call *outer;
};

static struct call *innermost[MAX_THREADS];

static struct call **innermost_call(void)
{
	return &innermost[current_thread()];
}

static void on_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	struct subscriber *subscriber = (struct subscriber *)hook;

	(void)regs;
	(*innermost_call())->seen[subscriber - subscribers]++;
	step();
	/* Long enough, now and then, for a grace period to begin. */
	while (scenario->slow_callbacks && choose(16))
		spin();
	TOUCH(&subscriber->alive, 1, PLAIN_READ);
	if (!subscriber->alive)
		violation("a callback ran after its subscriber was freed");
}

static void checked_call(unsigned function)
{
	struct call call = { .outer = *innermost_call() };
	unsigned changes[CW_COUNT(subscribers)];

	for (size_t i = 0; i < CW_COUNT(subscribers); i++)
		changes[i] = subscribers[i].changes;
	*innermost_call() = &call;
	call_function(function, 0);
	*innermost_call() = call.outer;

	for (size_t i = 0; i < CW_COUNT(subscribers); i++) {
		bool steady = changes[i] == subscribers[i].changes && changes[i] % 2 == 0;

		if (call.seen[i] > 1 || (steady && !model_port.hides_threads &&
					 call.seen[i] != (subscribers[i].watches >> function & 1)))
			violation("a subscriber saw one call %u times", call.seen[i]);
	}
}

/* Only what the scenario itself brought about may go wrong. */
static bool succeeded(int error)
{
	bool late = (error == CW_ETIMEDOUT || error == CW_EBUSY) && scenario->budget.time_outs;
	bool refused = error == CW_EUNWRITABLE && read_only_from != UINTPTR_MAX;
	/* A hidden thread that is preempted in a callback cannot be told from the caller. */
	bool mistaken = error == CW_ECONTEXT && scenario->hides_threads;

	if (error && !late && !refused && !mistaken && error != CW_ELOGFULL)
		violation("%s", cw_last_error());
	if (error == CW_ELOGFULL)
		cw_text_log_stop();
	return !error;
}

static int finish_locked(int error)
{
	if (!error)
		caches_settle();
	return cw_unlock(error);
}

static int choose_and_attach(struct cw_hook *hook, unsigned functions)
{
	struct cw_selection selection;
	int error = cw_lock();

	if (error)
		return error;
	selection = select_functions(functions);
	return finish_locked(cw_hook_attach_selection(hook, &selection));
}

/* After an error, the next command must work: so each is simply given again. */
static void attach(struct subscriber *subscriber, unsigned functions)
{
	subscriber->hook.entry = on_entry;
	subscriber->hook.flags = CW_HOOK_NO_FP;
	if (!subscriber->alive)
		TOUCH(&subscriber->alive, 1, PLAIN_WRITE);
	subscriber->alive = true;
	subscriber->changes++;
	while (!succeeded(choose_and_attach(&subscriber->hook, functions)))
		continue;
	subscriber->watches = functions;
	subscriber->changes++;
}

/* Frees it under the lock, as the library does with its own. */
static int remove_and_free(struct subscriber *subscriber)
{
	int error = cw_hook_remove(&subscriber->hook);

	if (!error) {
		TOUCH(&subscriber->alive, 1, PLAIN_WRITE);
		subscriber->alive = false;
	}
	return error;
}

static void detach(struct subscriber *subscriber)
{
	subscriber->changes++;
	while (!succeeded(cw_lock() ?: cw_unlock(remove_and_free(subscriber))))
		continue;
	subscriber->watches = 0;
	subscriber->changes++;
}

static void set_key(bool on)
{
	while (!succeeded(cw_lock() ?: finish_locked(cw_key_change(&model_key, on))))
		continue;
}

/* Sends sites straight to another trampoline, as the recorders do. */
static void set_recorder(unsigned functions)
{
	static struct cw_hook recorder = { .built_in = true, .trampoline = CW_TRAMPOLINE_GRAPH };
	struct cw_change change = { .leaving = &recorder, .joining = &recorder };

	recorder.entry = cw_hook_nobody.entry;
	if (!succeeded(cw_lock()))
		return;
	change.selection = select_functions(functions);
	succeeded(finish_locked(cw_hook_change(&change)));
}

static void do_random_thing(struct subscriber *subscriber)
{
	struct cw_patch_options options = { 0 };

	switch (choose(7)) {
	case 0:
	case 1:
		attach(subscriber, choose(ALL_FUNCTIONS + 1));
		break;
	case 2:
		detach(subscriber);
		break;
	case 3:
		set_key(choose(2));
		break;
	case 4:
		set_recorder(choose(ALL_FUNCTIONS + 1));
		break;
	case 5:
		choose_options(&options);
		succeeded(cw_set_patch_options(&options));
		break;
	default:
		succeeded(choose(3) ? cw_text_log_start(log_memory, sizeof(log_memory))
				    : cw_text_log_stop());
	}
}

static void patch_at_random(void)
{
	struct subscriber *subscriber = &subscribers[patchers++];

	for (int i = 0; i < RANDOM_STEPS; i++)
		do_random_thing(subscriber);
	subscriber->hook.data = subscriber; /* tells the callers that this one is done */
}

static bool patching_goes_on(void)
{
	return !subscribers[0].hook.data || (patchers > 1 && !subscribers[1].hook.data);
}

static void call_throughout(void)
{
	while (patching_goes_on()) {
		checked_call(choose(FUNCTIONS));
		test_key();
	}
}

static void come_and_go(void)
{
	for (;;) {
		cpu_come_online();
		/* So that this thread stays on this CPU. */
		cpu_mask(true);
		checked_call(choose(FUNCTIONS));
		if (!patching_goes_on() || choose(4) == 0)
			break;
		cpu_go_offline();
		spin();
	}
	cpu_mask(false);
}

static void enable(void)
{
	attach(&subscribers[0], 1);
	checked_call(0);
}

/* Several sites, and so a run of several writes. */
static void enable_all(void)
{
	attach(&subscribers[0], ALL_FUNCTIONS);
	subscribers[0].hook.data = subscribers;
}

static void disable(void)
{
	detach(&subscribers[0]);
}

static void toggle_key(void)
{
	set_key(true);
	set_key(false);
}

static void flip_key(void)
{
	set_key(true);
}

/* A CPU that joins answers only the last request, and this one does not have it resync. */
static void flip_key_and_fence(void)
{
	flip_key();
	succeeded(cw_lock() ?: cw_unlock(cw_cpus_fence()));
}

static void call_once(void)
{
	checked_call(0);
}

static void test_key_once(void)
{
	test_key();
}

static void join_and_test_key(void)
{
	cpu_come_online();
	test_key();
}

/* Part of the text is ROM, so a batch gets half way. It must leave no trace. */
static void write_to_rom(void)
{
	uint8_t before[TEXT_SIZE];
	int error;

	memcpy(before, text, sizeof(text));
	read_only_from = function_address(2) - (choose(2) ? CW_POINTER_SIZE : 0);
	subscribers[0].hook = (struct cw_hook){ .entry = on_entry, .flags = CW_HOOK_NO_FP };
	subscribers[0].alive = true;
	subscribers[0].changes++;
	error = choose_and_attach(&subscribers[0].hook, ALL_FUNCTIONS);
	if (error != CW_EUNWRITABLE)
		violation("writing to ROM gave error %d", error);
	if (cw_system.options.arming == CW_ARM_AT_BOOT && memcmp(before, text, sizeof(text)) != 0)
		violation("a failed batch left the text changed");
	subscribers[0].changes++;
	attach(&subscribers[0], 1);
	subscribers[0].hook.data = subscribers;
}

static void attach_first(void)
{
	attach(&subscribers[0], 1);
}

/* A thread can be preempted through one whole grace period, and be inside during the next. */
static void attach_and_detach(void)
{
	for (int i = 0; i < 3; i++) {
		attach(&subscribers[0], 1);
		detach(&subscribers[0]);
	}
	subscribers[0].hook.data = subscribers;
}

/* A breakpoint of the firmware's own reads the patcher's table without having met a trap. */
static void meet_own_breakpoints(void)
{
	while (patching_goes_on()) {
		uintptr_t irq = cw_irq_save();

		if (cw_breakpoint(&(struct cw_breakpoint){ .pc = 1 }))
			violation("the patcher took a breakpoint that is not its own");
		cw_irq_restore(irq);
	}
}

static void attach_second(void)
{
	attach(&subscribers[1], 1);
}

static void call_first_throughout(void)
{
	while (patching_goes_on())
		checked_call(0);
}

/* How long the log was when each CPU last drained its hardware trace. */
static size_t drained_at[MAX_CPUS];

static size_t log_length(void)
{
	return cw_system.text_log.count;
}

static void drain_hardware_trace(void)
{
	drained_at[current_cpu()] = log_length();
}

void __real_cw_text_log_commit(void);
void __wrap_cw_text_log_commit(void);

void __wrap_cw_text_log_commit(void)
{
	size_t before = log_length();

	__real_cw_text_log_commit();
	for (unsigned cpu = 0; model_port.drain_hardware_trace && cpu < scenario->cpus; cpu++) {
		if (before != log_length() && drained_at[cpu] != before)
			violation("a change was logged before CPU %u had drained its trace", cpu);
	}
}

static void start_log(void)
{
	model_port.drain_hardware_trace = drain_hardware_trace;
	must(cw_text_log_start(log_memory, sizeof(log_memory)));
}

static void check_count(const struct cw_hook *hook)
{
	unsigned sites = 0;

	cw_for_each_site(site)
		sites += cw_hook_set_has(cw_site_subscriber(site), hook);
	if (hook->sites != sites)
		violation("a subscriber counts %u sites and has %u", hook->sites, sites);
}

/* The text, the table, the pointers and the counts must agree. */
static void check_text(void)
{
	for (size_t i = 0; i < CW_COUNT(subscribers); i++)
		check_count(&subscribers[i].hook);
	if (cw_patch_is_pending())
		return;
	for (unsigned i = 0; i < FUNCTIONS; i++) {
		const struct cw_site *site = &cw_ranges[0].sites[i];
		uintptr_t at = cw_site_call(site);
		bool calls = decode(at, cw_text_read(at, cw_isa.insn_size), 0).operation == OP_CALL;

		if (calls != (site->state >= CW_SITE_LIVE) ||
		    calls != (cw_site_subscriber(site) != &cw_hook_nobody))
			violation("the text and the bookkeeping of function %u disagree", i);
	}
}

#define CALLS	   .nmi = call_once, .check_end = check_text
#define KEY	   .nmi = test_key_once, .check_end = check_text
#define LOGGED	   .set_up = start_log
#define TRAP	   .options.protocol = CW_PROTOCOL_TRAP
#define RENDEZVOUS .options.protocol = CW_PROTOCOL_RENDEZVOUS

const struct scenario patching_scenarios[] = {
	{ "enable", TWO(enable, call_once), CALLS },
	{ "enable-all", TWO(enable_all, call_throughout), CALLS },
	{ "disable", TWO(disable, call_once), CALLS, .set_up = attach_first },
	{ "trap", TWO(toggle_key, test_key_once), KEY, TRAP, LOGGED },
	{ "trap-nmi", TWO(flip_key, NULL), KEY, TRAP, .budget.nmis = 1 },
	{ "trap-late", TWO(flip_key, test_key_once), KEY, TRAP, .budget.time_outs = 1 },
	{ "trap-foreign", TWO(attach_and_detach, meet_own_breakpoints), CALLS, TRAP },
	{ "rendezvous", TWO(toggle_key, test_key_once), KEY, RENDEZVOUS, LOGGED },
	{ "rendezvous-nmi", TWO(flip_key, NULL), KEY, RENDEZVOUS, LOGGED, .budget.nmis = 1 },
	{ "rendezvous-nmis", TWO(flip_key, NULL), KEY, RENDEZVOUS, .budget.nmis = 2 },
	{ "rendezvous-late", TWO(flip_key, test_key_once), KEY, RENDEZVOUS, .budget.time_outs = 2 },
	{ "join", TWO(flip_key, join_and_test_key), KEY, RENDEZVOUS, .late_cpus = 1 },
	{ "join-late", TWO(flip_key_and_fence, join_and_test_key), KEY, .late_cpus = 1 },
	{ "demand", .threads = { enable, call_once }, .thread_count = 3, .cpus = 2, CALLS,
	  .options.arming = CW_ARM_ON_DEMAND, .budget.preemptions = 1 },
	{ "grace", TWO(attach_and_detach, call_first_throughout), CALLS, .slow_callbacks = true },
	/* The site stays live, so only its pointer changes and no batch orders anything. */
	{ "shared", TWO(attach_and_detach, call_first_throughout), CALLS, .set_up = attach_second },
	{ "hidden", .threads = { attach_and_detach, call_first_throughout, call_first_throughout },
	  .thread_count = 3, .cpus = 2, CALLS, .hides_threads = true, .slow_callbacks = true,
	  .budget.preemptions = UINT32_MAX },
	{ "rom", TWO(write_to_rom, call_throughout), CALLS, .budget.nmis = 2, .varied = true },
	{ "mixed",
	  .threads = { patch_at_random, call_throughout, come_and_go, patch_at_random,
		       call_throughout },
	  .thread_count = 5, .cpus = 3, .late_cpus = 1, CALLS, .budget = { 40, UINT32_MAX, 0 },
	  .varied = true },
	{ "mixed-late",
	  .threads = { patch_at_random, call_throughout, call_throughout, patch_at_random },
	  .thread_count = 4, .cpus = 3, CALLS, .budget = { 20, UINT32_MAX, 8 }, .varied = true },
	{ NULL },
};
