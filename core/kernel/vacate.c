/*
 * vacate.c: waits until no thread is in a module's code, or will return into it.
 *
 * Nothing may lead into that code any more, so a thread that is once seen outside stays outside.
 * A thread that is switched out is looked at where it stands. A running one is made to reschedule,
 * and looks at itself.
 *
 * Frame records alone would miss callers: libgcc, assembly and the trampolines keep return
 * addresses where they like, and may clear or reuse the frame pointer. Searching the whole stack
 * would find stale addresses in unused locals, for as long as a thread sleeps. So the records are
 * trusted only above the outermost function that is not seen to make one, and every word and
 * register below that is searched.
 */
#include <callwake/module.h>
#include <callwake/stack.h>

#include "internal.h"

extern const char k_trampolines_start[], k_trampolines_end[];

/* One at a time, under the lock of the modules. Read under the scheduler's lock. */
static uintptr_t watched_start;
static size_t watched_size;
static uint64_t watch;
static unsigned timeout_ms;

static bool is_inside(uintptr_t address)
{
	return cw_plain_address(address) - watched_start < watched_size;
}

/* No function lies at the very start, and whoever unloads the module holds that address. */
static bool may_lead_inside(uintptr_t word)
{
	return is_inside(word) && word != watched_start;
}

static bool is_in_trampolines(uintptr_t address)
{
	address = cw_plain_address(address);
	return address >= (uintptr_t)k_trampolines_start && address < (uintptr_t)k_trampolines_end;
}

static bool any_word(uintptr_t low, uintptr_t high, bool (*test)(uintptr_t word))
{
	for (const uintptr_t *word = (const uintptr_t *)low; (uintptr_t)word < high; word++) {
		if (test(*word))
			return true;
	}
	return false;
}

/* Whether the code at this address has its caller in the record that the frame pointer leads to. */
static bool has_frame_record(uintptr_t address)
{
	size_t offset;

	/* A call that never returns may be its function's last instruction. */
	if (is_in_trampolines(address) || !cw_symbol(address - 1, &offset))
		return false;
	return k_arch_makes_frame_record((const void *)(address - 1 - offset), offset + 1);
}

struct records {
	uintptr_t first;	 /* the innermost one's place */
	uintptr_t untrusted_end; /* 0 if all are trusted */
	bool lead_inside;
};

/* Those below `sp` belong to the interrupt that stopped the thread. */
static struct records follow_records(const struct k_thread *thread, uintptr_t sp, bool trusted)
{
	struct cw_walk walk = { .thread = thread->trace, .fp = thread->frame_pointer };
	struct records records = { .first = thread->stack_top };

	for (uintptr_t previous = 0;;) {
		uintptr_t place = walk.fp + CW_FRAME_RECORD_OFFSET;
		uintptr_t address;

		if (place <= previous || place >= thread->stack_top)
			break;
		previous = place;
		address = cw_walk_next(&walk);
		if (place < sp)
			continue;
		if (place < records.first)
			records.first = place;
		records.lead_inside |= is_inside(address);
		if (!trusted)
			records.untrusted_end = place;
		else if (!address && !walk.broken)
			return records;
		/* The library keeps frame pointers, so it makes a record before any call. */
		trusted = k_is_in_library(address - 1) || has_frame_record(address);
	}
	/* The chain broke off before the thread's first function. */
	records.untrusted_end = thread->stack_top;
	return records;
}

/* Its registers lie on its stack, above `sp`. */
static bool has_called_from_inside(const struct k_thread *thread, uintptr_t sp)
{
	struct records records = follow_records(thread, sp, true);

	return records.lead_inside || any_word(sp, records.untrusted_end, may_lead_inside);
}

/*
 * The function that an interrupt stopped may be making its record or giving it up. Its caller then
 * shows only in the link register or in its own frame.
 */
static bool was_stopped_inside(const struct k_thread *thread, const struct k_frame *frame)
{
	bool trusted = has_frame_record(frame->pc);
	struct records records = follow_records(thread, frame->sp, trusted);
	uintptr_t links[2] = { 0, 0 };

	k_arch_unframed_returns(frame, links);
	if (records.lead_inside || is_inside(frame->pc) || is_inside(links[0]) ||
	    any_word(frame->sp, records.first, may_lead_inside))
		return true;

	if (trusted &&
	    (is_in_trampolines(links[0]) || any_word(frame->sp, records.first, is_in_trampolines)))
		records.untrusted_end = thread->stack_top;
	return records.untrusted_end &&
	       (any_word((uintptr_t)frame, (uintptr_t)(frame + 1), may_lead_inside) ||
		any_word(frame->sp, records.untrusted_end, may_lead_inside));
}

/* The stack holds the return trampoline's address in place of these. */
static bool has_hooked_return_inside(const struct cw_thread *thread)
{
	for (const struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (is_inside(frame->caller))
			return true;
	}
	return false;
}

__attribute__((noinline)) static bool needs_module(const struct k_thread *thread)
{
	uintptr_t sp =
		thread == thrd_current() ? (uintptr_t)__builtin_frame_address(0) : thread->sp;

	if (is_inside(thread->entry) || has_hooked_return_inside(thread->trace))
		return true;
	if (thread->interrupted)
		return was_stopped_inside(thread, thread->interrupted);
	return has_called_from_inside(thread, sp);
}

__attribute__((noinline)) static void look_at(struct k_thread *thread)
{
	/* For a thread that looks at itself: puts its callers' registers on the stack. */
	__builtin_unwind_init();
	if (!needs_module(thread))
		thread->vacated = watch;
}

bool k_thread_has_vacated(struct k_thread *thread, bool can_look)
{
	/* Pairs with the release in await_threads(). */
	if (!__atomic_load_n(&watched_size, __ATOMIC_ACQUIRE))
		return true;
	if (can_look && thread->vacated != watch)
		look_at(thread);
	return thread->vacated == watch;
}

static int await_threads(uintptr_t start, size_t size)
{
	uint64_t deadline = k_clock() + k_clock_hz() * timeout_ms / 1000;
	bool vacated;
	bool late;

	watched_start = start;
	watch++;
	/* Those two before the size; pairs with the acquire in k_thread_has_vacated(). */
	__atomic_store_n(&watched_size, size, __ATOMIC_RELEASE);
	do {
		late = k_clock() > deadline;
		k_reschedule();
		vacated = k_all_threads_have_vacated();
	} while (!vacated && !late);
	__atomic_store_n(&watched_size, 0, __ATOMIC_RELAXED);
	/* Takes the scheduler's lock, so no thread is still looking when the next watch begins. */
	k_reschedule();

	return vacated ? 0 : cw_fail(CW_EBUSY, "a thread is still inside the module");
}

int k_remove_when_vacated(const char *module)
{
	struct cw_patch_status status;
	int error = cw_get_patch_status(&status);

	if (error)
		return error;
	timeout_ms = status.options.timeout_ms;
	return cw_module_remove(module, await_threads);
}
