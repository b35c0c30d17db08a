/* trigger.c: subscribers that test each call, and act on the trace of all CPUs. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "base/wait.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "hook/subscribe.h"
#include "record/depth.h"
#include "record/filter.h"
#include "record/freeze.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/send.h"
#include "record/trigger.h"

/* Under the command lock. A slot is reused only after a grace period. */
static struct trigger {
	struct cw_hook hook; /* its `data` is the cw_types_of */
	struct cw_trigger is;
	uint64_t after_ticks;
	int64_t operands[CW_MAX_CONDITIONS]; /* a duration's is in ticks */
	uint32_t *listed_in;		     /* a probe's bits, if it watches one */
	int number;			     /* 0 in a free one */
	unsigned fired;			     /* any context */
} triggers[CW_MAX_TRIGGERS];

static int last_number;

/* One call that is being tested, at its entry or at its return; or one pass of a probe. */
struct hit {
	uintptr_t resume;
	int64_t ticks;
	const struct cw_regs *regs; /* one of these three */
	const struct cw_return *call;
	const struct cw_probe_pass *pass;
};

static bool compares(enum cw_comparison comparison, int64_t value, int64_t operand)
{
	if (value < operand)
		return comparison <= CW_LESS_OR_EQUAL || comparison == CW_NOT_EQUAL;
	if (value > operand)
		return comparison >= CW_NOT_EQUAL;
	return comparison == CW_LESS_OR_EQUAL || comparison == CW_EQUAL ||
	       comparison == CW_GREATER_OR_EQUAL;
}

/* People write an `int` as 0xdeadbeef, and an `unsigned` as -1. */
static bool is_same_bits(enum cw_type type, uint64_t bits, int64_t operand)
{
	if (type == CW_TYPE_UNKNOWN || type == CW_TYPE_64)
		return (int64_t)bits == operand;
	return cw_value_as(type % 2 ? type + 1 : type - 1, bits) == operand;
}

static bool is_of_return(enum cw_subject subject)
{
	return subject == CW_ON_DURATION || subject == CW_ON_RESULT;
}

/* False for a condition that is not tested at this end of a call. */
static bool read_subject(const struct cw_condition *condition, const struct hit *hit,
			 enum cw_value *which, uint64_t *bits)
{
	if (condition->subject == CW_ON_CALL || is_of_return(condition->subject) == !hit->call)
		return false;
	if (CW_PROBES && hit->pass) {
		*which = CW_VALUE_ARGUMENT + condition->argument - 1;
		*bits = hit->pass->values[*which];
	} else if (hit->call) {
		*which = condition->subject == CW_ON_RESULT ? CW_VALUE_RESULT : CW_VALUE_ELAPSED;
		*bits = condition->subject == CW_ON_RESULT ? hit->call->result
							   : (uint64_t)hit->ticks;
	} else if (condition->subject == CW_ON_ARGUMENT) {
		*which = CW_VALUE_ARGUMENT + condition->argument - 1;
		*bits = hit->regs->arg[condition->argument - 1];
	} else {
		*which = CW_VALUE_DEPTH;
		*bits = CW_MAXSTACK ? cw_depth_at(hit->regs) : 0;
	}
	return true;
}

static bool meets(const struct trigger *trigger, size_t index, const struct hit *hit)
{
	const struct cw_condition condition = cw_trigger_condition(&trigger->is, index);
	enum cw_comparison comparison = condition.comparison;
	int64_t operand = trigger->operands[index];
	cw_types_of *types_of = trigger->hook.data;
	enum cw_type type = CW_TYPE_64;
	struct cw_regs site;
	enum cw_value which;
	uint64_t bits;

	if (!read_subject(&condition, hit, &which, &bits))
		return true;
	/* The clock has stepped back. */
	if (which == CW_VALUE_ELAPSED && hit->ticks < 0)
		return false;
	site.pc = hit->resume;
	if (CW_PROBES && hit->pass && !(hit->pass->present >> which & 1))
		return false;
	if (CW_PROBES && hit->pass)
		type = cw_type_of(hit->pass->types, which);
	else if (which <= CW_VALUE_RESULT)
		type = cw_type_of(types_of(cw_regs_function(&site)), which);
	if (condition.mask)
		return compares(comparison, cw_value_as(type, bits) & (int64_t)condition.mask,
				operand);
	if ((comparison == CW_EQUAL || comparison == CW_NOT_EQUAL) &&
	    is_same_bits(type, bits, operand))
		return comparison == CW_EQUAL;
	return compares(comparison, cw_value_as(type, bits), operand);
}

static bool meets_all(const struct trigger *trigger, const struct hit *hit)
{
	for (size_t i = 0; i < CW_MAX_CONDITIONS; i++) {
		if (!meets(trigger, i, hit))
			return false;
	}
	return true;
}

/* Only an action that changes something uses up the count. */
static bool would_matter(const struct trigger *trigger)
{
	enum cw_action action = trigger->is.action;
	unsigned stops = cw_load(&cw_stops);

	if (stops & CW_STOP_FROZEN)
		return false;
	if (action == CW_ACTION_STACK)
		return !(stops & ~CW_STOP_SOON);
	if (action == CW_ACTION_PAUSE || action == CW_ACTION_RESUME)
		return !(stops & CW_STOP_PAUSED) == (action == CW_ACTION_PAUSE);
	/* A command that holds the rings may be the one whose own calls these are. */
	return !(stops & CW_STOP_HELD) && !(trigger->after_ticks && stops & CW_STOP_SOON);
}

static bool take_turn(struct trigger *trigger)
{
	unsigned fired = cw_load(&trigger->fired);

	do {
		if (trigger->is.count && fired >= trigger->is.count)
			return false;
	} while (!cw_swap_if(&trigger->fired, &fired, fired + (fired < UINT32_MAX)));
	return true;
}

/* Each only once, since a repeated argument would stand for the next. */
static void add_values(struct cw_cpu *cpu, const struct trigger *trigger, const struct hit *hit)
{
	uint32_t added = 0;

	for (size_t i = 0; i < CW_MAX_CONDITIONS; i++) {
		const struct cw_condition condition = cw_trigger_condition(&trigger->is, i);
		enum cw_value which;
		uint64_t bits;

		if (read_subject(&condition, hit, &which, &bits) && !(added >> which & 1)) {
			cw_ring_add_value(cpu, which, bits);
			added |= UINT32_C(1) << which;
		}
	}
}

static void note_hit(const struct trigger *trigger, const struct hit *hit)
{
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_stack stack;

	cw_ring_catch_up(cpu);
	if (cw_ring_note(cpu, CW_NOTE_TRIGGER, (uint32_t)trigger->number,
			 cw_site_word(hit->resume, CW_KIND_ENTRY))) {
		/* A probe's own record has them. */
		if (!hit->pass)
			add_values(cpu, trigger, hit);
		if (trigger->is.action == CW_ACTION_STACK) {
			if (CW_PROBES && hit->pass)
				cw_stack_at_trap(&stack, hit->pass->pc + 1, hit->pass->fp);
			else if (hit->regs)
				cw_stack_at_entry(&stack, hit->regs);
			else
				cw_stack_at_return(&stack, hit->call);
			cw_ring_add_stack(cpu, &stack);
		}
	}
}

/* Unless `clear` came first. */
static void dump_if_frozen(void)
{
	if (!cw_is_frozen())
		return;
	/* Whatever line was being written is no part of the dump. */
	cw_write_polled("\n", 1);
	cw_send_trace(cw_write_polled, false);
}

static void act(const struct trigger *trigger, const struct hit *hit)
{
	enum cw_action action = trigger->is.action;
	/* Or another thread could run before the stop, and overwrite what led to the hit. */
	uintptr_t irq = cw_irq_save();
	bool froze = false;

	if (action == CW_ACTION_RESUME)
		cw_stops_remove(CW_STOP_PAUSED);
	note_hit(trigger, hit);
	if (action == CW_ACTION_PAUSE)
		cw_stops_add(CW_STOP_PAUSED);
	else if (action == CW_ACTION_FREEZE || action == CW_ACTION_DUMP)
		froze = cw_freeze_after(trigger->after_ticks);
	cw_irq_restore(irq);

	if (froze)
		cw_write_back_frozen_trace();
	if (froze && action == CW_ACTION_DUMP)
		cw_lock_or_defer(dump_if_frozen);
}

static void test(struct trigger *trigger, const struct hit *hit)
{
	struct cw_thread *claimed;

	if (!would_matter(trigger) || cw_is_silenced(cw_this_thread()))
		return;
	if (!meets_all(trigger, hit) || !take_turn(trigger))
		return;

	/* The port's functions are ordinary C. */
	claimed = cw_hook_claim_callback();
	cw_hook_call_saving_fp(&trigger->hook, (void *)hit, (void (*)(void))act);
	cw_hook_release_callback(claimed);
}

static void test_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	test((struct trigger *)hook, &(struct hit){ .resume = regs->pc, .regs = regs });
}

void cw_triggers_test_pass(const uint32_t *places, const struct cw_probe_pass *pass)
{
	/* As a site's, the address lies just past a byte of the function, and leaves room for a
	 * kind. */
	const struct hit hit = { .resume = (pass->pc | CW_KIND_MASK >> CW_SITE_SHIFT) + 1,
				 .pass = pass };
	/* [probe-trigger-found] Pairs with the update in cw_trigger_attach_to_probe(). */
	uint32_t bits = cw_load_acquire(places);

	for (size_t i = 0; i < CW_MAX_TRIGGERS; i++) {
		if (bits >> i & 1)
			test(&triggers[i], &hit);
	}
}

#define SAVED_AT_ENTRY(resume, time) { resume, (uint32_t)(time), (uint32_t)((time) >> 32) }

static void hook_return(struct cw_hook *hook, struct cw_regs *regs)
{
	uint64_t now = cw_clock();
	const uintptr_t saved[CW_SAVED_WORDS] = SAVED_AT_ENTRY(regs->pc, now);

	if (cw_return_has_room(cw_this_thread(), CW_CALLBACK_FRAMES))
		cw_hook_await_return(hook, regs, regs->pc, saved);
	else
		cw_add(&hook->missed, 1);
}

static void await_return(struct cw_hook *hook, struct cw_regs *regs)
{
	if (meets_all((struct trigger *)hook, &(struct hit){ .resume = regs->pc, .regs = regs }))
		hook_return(hook, regs);
}

static void test_return(struct cw_hook *hook, struct cw_return *call)
{
	uint64_t entered = (uint64_t)call->saved[2] << 32 | call->saved[1];

	test((struct trigger *)hook, &(struct hit){ .resume = call->saved[0],
						    .ticks = cw_ticks_between(entered, cw_clock()),
						    .call = call });
}

size_t cw_watched_returned(struct cw_thread *thread, struct cw_frame *frame, struct cw_exit exit)
{
	const uintptr_t saved[CW_SAVED_WORDS] =
		SAVED_AT_ENTRY(frame->site, cw_call_value(frame, 0));

	if (exit.result)
		cw_hook_test_duration(thread, frame, exit, saved);
	cw_graph_returned(thread, frame, exit);
	return CW_VALUE_FRAMES(1);
}

__attribute__((noinline)) static struct trigger *find_trigger(int number)
{
	for (struct trigger *trigger = triggers; trigger < triggers + CW_MAX_TRIGGERS; trigger++) {
		if (trigger->number == number)
			return trigger;
	}
	return NULL;
}

static int check_condition(struct cw_condition is, unsigned registers)
{
	if ((unsigned)is.subject > CW_ON_DEPTH || (unsigned)is.comparison > CW_GREATER)
		return cw_fail(CW_EINVAL, "no such condition");
	if (is.subject == CW_ON_ARGUMENT && is.argument - 1 >= registers)
		return cw_fail(CW_EINVAL, "arguments here go from arg1 to arg%u", registers);
	if (is.subject == CW_ON_DURATION && is.operand < 0)
		return cw_fail(CW_EINVAL, "a duration cannot be negative");
	if (is.mask && is.subject != CW_ON_ARGUMENT && is.subject != CW_ON_RESULT)
		return cw_fail(CW_EINVAL, "only an argument or a result takes a mask");
	if (is.subject == CW_ON_DEPTH && cw_system.port->hides_threads)
		return cw_fail(CW_EUNSUPPORTED, "a depth needs calls to cw_thread_switch()");
	return is.subject == CW_ON_DEPTH && !CW_MAXSTACK ? cw_left_out(CW_MAXSTACK) : 0;
}

/* A bit for each enum cw_subject. */
static unsigned subjects_of(const struct cw_trigger *is)
{
	unsigned subjects = 0;

	for (size_t i = 0; i < CW_MAX_CONDITIONS; i++)
		subjects |= 1u << cw_trigger_condition(is, i).subject;
	return subjects & ~(1u << CW_ON_CALL);
}

static int check_trigger(const struct cw_trigger *is, unsigned arguments)
{
	for (size_t i = 0; i < CW_MAX_CONDITIONS; i++) {
		int error = check_condition(cw_trigger_condition(is, i), arguments);

		if (error)
			return error;
	}
	if ((unsigned)is->action > CW_ACTION_DUMP)
		return cw_fail(CW_EINVAL, "no such action");
	if (is->after_ns && is->action != CW_ACTION_FREEZE)
		return cw_fail(CW_EINVAL, "only a freeze can come later");
	if (is->action == CW_ACTION_STACK && !cw_system.port->is_stack)
		return cw_fail(CW_EUNSUPPORTED, "stack traces need port.is_stack");
	if (!find_trigger(0))
		return cw_fail(CW_ENOMEM, "at most %u triggers can be set", CW_MAX_TRIGGERS);
	return 0;
}

/* Gives each trigger its times in ticks, and the trampolines the least of its durations. */
void cw_triggers_follow_rate(void)
{
	uint64_t shortest = UINT64_MAX;

	for (struct trigger *trigger = triggers; trigger < triggers + CW_MAX_TRIGGERS; trigger++) {
		if (!trigger->number)
			continue;
		trigger->after_ticks = cw_ns_to_ticks(trigger->is.after_ns);
		for (size_t i = 0; i < CW_MAX_CONDITIONS; i++) {
			const struct cw_condition is = cw_trigger_condition(&trigger->is, i);

			trigger->operands[i] =
				is.subject == CW_ON_DURATION
					? (int64_t)cw_ns_to_ticks((uint64_t)is.operand)
					: is.operand;
		}
		if (trigger->hook.tests_duration && (uint64_t)trigger->operands[0] < shortest)
			shortest = (uint64_t)trigger->operands[0];
	}
	cw_filter_watch(shortest);
}

static int update_sources(void)
{
	unsigned sources = cw_recording.sources & ~(CW_SOURCE_TRIGGERS | CW_SOURCE_STACKS);

	for (struct trigger *trigger = triggers; trigger < triggers + CW_MAX_TRIGGERS; trigger++) {
		if (trigger->number)
			sources |= trigger->is.action == CW_ACTION_STACK ? CW_SOURCE_STACKS
									 : CW_SOURCE_TRIGGERS;
	}
	return cw_sources_adjust(sources);
}

int cw_trigger_attach(const struct cw_trigger *is, const struct cw_selection *selection,
		      cw_types_of *types_of)
{
	const unsigned of_return = 1u << CW_ON_DURATION | 1u << CW_ON_RESULT;
	struct trigger *trigger = find_trigger(0);
	int error = check_trigger(is, CW_COUNT(((struct cw_regs *)0)->arg));
	unsigned subjects = error ? 0 : subjects_of(is);
	bool at_return = subjects & of_return;

	cw_assert_locked();
	/* A CPU may have met the slot's last hook, before its attachment failed. */
	if (!error && trigger->hook.serial)
		error = cw_hook_await_leavers();
	if (error)
		return error;
	*trigger = (struct trigger){
		.hook = { .entry = at_return ? await_return : test_entry,
			  .returned = at_return ? test_return : NULL,
			  .data = types_of,
			  .flags = CW_HOOK_NO_FP,
			  .built_in = true,
			  .tests_duration = is->subject == CW_ON_DURATION &&
					    is->comparison >= CW_GREATER_OR_EQUAL &&
					    !(subjects & ~of_return) },
		.number = last_number + 1,
	};
	trigger->is = *is;
	cw_triggers_follow_rate();

	error = trigger->hook.tests_duration ? cw_filters_publish() : 0;
	error = error ?: update_sources() ?: cw_hook_attach_selection(&trigger->hook, selection);
	/* After a time-out it may be on its way in, and stays to be listed and removed. */
	if (error && !trigger->hook.sites) {
		trigger->number = 0;
		return update_sources() ?: error;
	}
	last_number++;
	return error ?: last_number;
}

#if CW_PROBES
int cw_trigger_attach_to_probe(const struct cw_trigger *is, struct cw_probe *probe)
{
	struct trigger *trigger = find_trigger(0);
	int error;

	if (subjects_of(is) & ~(1u << CW_ON_ARGUMENT) || (subjects_of(is) && !probe->variables))
		return cw_fail(CW_EINVAL, "at a probe, a condition can test only its variables");
	error = check_trigger(is, probe->variables);
	if (!error && trigger->hook.serial)
		error = cw_hook_await_leavers();
	if (error)
		return error;
	*trigger = (struct trigger){ .is = *is,
				     .listed_in = &probe->triggers,
				     .number = ++last_number };
	cw_triggers_follow_rate();
	/* [probe-trigger-published] Pairs with the acquire in cw_triggers_test_pass(). */
	cw_set_bits(trigger->listed_in, UINT32_C(1) << (trigger - triggers));
	return update_sources() ?: cw_cpus_fence() ?: last_number;
}
#endif

static int stop_testing(struct trigger *trigger)
{
	if (!CW_PROBES || !trigger->listed_in)
		return cw_hook_remove(&trigger->hook);
	cw_clear_bits(trigger->listed_in, UINT32_C(1) << (trigger - triggers));
	return cw_cpus_fence();
}

int cw_trigger_detach(int number)
{
	struct trigger *trigger = find_trigger(number);
	int error = stop_testing(trigger);

	if (error)
		return error;
	trigger->number = 0;
	cw_triggers_follow_rate();
	return update_sources() ?: (trigger->hook.tests_duration ? cw_filters_publish() : 0);
}

bool cw_trigger_next(struct cw_trigger_state *state)
{
	const struct trigger *found = NULL;

	for (struct trigger *trigger = triggers; trigger < triggers + CW_MAX_TRIGGERS; trigger++) {
		if (trigger->number > state->number &&
		    (!found || trigger->number < found->number)) {
			found = trigger;
			state->hook = &trigger->hook;
		}
	}
	if (found) {
		state->number = found->number;
		state->place = (size_t)(found - triggers);
		state->is = &found->is;
		state->fired = cw_load(&found->fired);
	}
	return found;
}
