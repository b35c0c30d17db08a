/*
 * pair.h: pairs each return with its entry, for the target's `show` and for the host tool.
 *
 * Every thread has a stack of open calls. Wherever part of a thread's history may be missing, its
 * stack is forgotten: a later return could belong to an entry that was lost, and pairing it with
 * an earlier one would invent a duration. The caller provides all the memory.
 */
#ifndef CW_FORMAT_PAIR_H
#define CW_FORMAT_PAIR_H

#include "format/line.h"

/* Calls refer to each other by their index in the pool. Index 0 is never used, and means none. */
struct cw_open_call {
	uint64_t entered;
	uint32_t site;
	uint32_t outer; /* the call around this one; in a free entry, the next free one */
};

/* Zeroed, it is empty. */
struct cw_call_stack {
	uint32_t top;	   /* the innermost call that is in the pool */
	uint32_t untimed;  /* how many calls inside that one found no room there */
	uint32_t depth;	   /* counts both kinds */
	uint32_t next_run; /* the run count that its next switch must show, plus 1; 0 if unknown */
	uint32_t cpu;	   /* where it was last switched in */
};

/* All stacks share one pool. The caller may move or enlarge it between calls. */
struct cw_pairing {
	struct cw_open_call *pool;
	uint32_t pool_size;
	uint32_t
		max_depth; /* deeper calls are not timed, so that one thread cannot take the pool */
	uint32_t last_used;
	uint32_t first_free;
	/* May be NULL. It is called first, and may pop the calls to see what they were. */
	void (*on_forget)(struct cw_pairing *pairing, struct cw_call_stack *stack);
};

/* Ends the innermost call in the pool, whatever its site, and returns its index. */
uint32_t cw_pair_pop(struct cw_pairing *pairing, struct cw_call_stack *stack);

void cw_pair_forget(struct cw_pairing *pairing, struct cw_call_stack *stack);

static inline bool cw_pair_has_room(const struct cw_pairing *pairing)
{
	return pairing->first_free || pairing->last_used + 1 < pairing->pool_size;
}

/* Opens a call. Returns its index, or 0 if it will not be timed. */
static inline uint32_t cw_pair_enter(struct cw_pairing *pairing, struct cw_call_stack *stack,
				     uint32_t site, uint64_t time)
{
	uint32_t index = pairing->first_free;

	stack->depth++;
	/* Once a call is left out, so are all inside it, or the returns would lose their order. */
	if (stack->untimed || stack->depth > pairing->max_depth || !cw_pair_has_room(pairing)) {
		stack->untimed++;
		return 0;
	}

	if (index)
		pairing->first_free = pairing->pool[index].outer;
	else
		index = ++pairing->last_used;
	pairing->pool[index] = (struct cw_open_call){ time, site, stack->top };
	stack->top = index;
	return index;
}

/*
 * Ends the innermost call, and returns its index, or 0 if it is not timed. The entry in the pool
 * keeps its site and time until the next call is opened. If the stack is empty, or that call is to
 * another site, the result is 0, the stack is forgotten, and a CW_LINE_CLOSE in *kind becomes
 * CW_LINE_ORPHAN.
 */
static inline uint32_t cw_pair_leave(struct cw_pairing *pairing, struct cw_call_stack *stack,
				     uint32_t site, enum cw_line_kind *kind)
{
	if (stack->untimed) {
		stack->untimed--;
		stack->depth--;
		return 0;
	}
	if (stack->top && pairing->pool[stack->top].site == site)
		return cw_pair_pop(pairing, stack);

	if (*kind == CW_LINE_CLOSE)
		*kind = CW_LINE_ORPHAN;
	if (stack->top)
		cw_pair_forget(pairing, stack);
	return 0;
}

/*
 * For the note that switches this stack's thread in, or that starts a recording in it, on `cpu`.
 * If the run count has jumped, or the thread comes from somewhere else than where it was last seen,
 * it ran on another CPU meanwhile, and those records were overwritten.
 */
static inline void cw_pair_switch_in(struct cw_pairing *pairing, struct cw_call_stack *stack,
				     const struct cw_slot *note, uint32_t from_cpu, uint32_t cpu)
{
	uint32_t run = note->detail >> CW_THREAD_ID_BITS;

	if (stack->next_run != run + 1 || stack->cpu != from_cpu ||
	    cw_note_type(note) == CW_NOTE_START)
		cw_pair_forget(pairing, stack);
	stack->next_run = ((run + 1) & CW_RUNS_MASK) + 1;
	stack->cpu = cpu;
}

/* Where the thread that a note on `cpu` switches in ran before. */
static inline uint32_t cw_pair_last_cpu(const struct cw_extras *extras, uint32_t cpu)
{
	return cw_extras_have(extras, CW_VALUE_LAST_CPU)
		       ? (uint32_t)extras->values[CW_VALUE_LAST_CPU]
		       : cpu;
}

/* Whether an entry's own return comes next in its ring. `next` may be NULL. */
static inline bool cw_pair_is_leaf(const struct cw_slot *entry, const struct cw_slot *next)
{
	return next && next->what == entry->what - CW_KIND_ENTRY + CW_KIND_EXIT;
}

/* A record belongs to the running thread, except for a return that was recorded after a switch. */
static inline uint32_t cw_pair_thread_of(const struct cw_slot *slot, uint32_t running)
{
	return cw_slot_is_note(slot, CW_NOTE_LATE_EXIT) ? cw_note_value(slot) : running;
}

#endif
