/* filter.h: the recorders' options, and what they mean for each CPU and thread. */
#ifndef CW_RECORD_FILTER_H
#define CW_RECORD_FILTER_H

#include <callwake.h>
#include <callwake/layout.h>

#include "site/selection.h"

#define CW_MAX_CPU_RANGES   8
#define CW_THREAD_LIST_SIZE 64
#define CW_MAX_DEPTH	    100000

/* The marks of the sites that change their thread's scope. */
#define CW_SITE_ROOT	   CW_SITE_KEPT_SECOND
#define CW_SITE_NO_CALLEES CW_SITE_KEPT_THIRD

struct cw_filter {
	struct cw_bounds cpus[CW_MAX_CPU_RANGES];
	char threads[CW_THREAD_LIST_SIZE]; /* for cw_list_has_thread(), or "" */
	uint64_t min_ns;
	unsigned depth;
	unsigned arguments;
	uint8_t cpu_ranges;
	bool no_interrupts;
	bool has_roots;
	bool stack;
	bool result;
};

/* What calls cost that a filter of `graph` hides. */
struct cw_hidden_costs {
	uint32_t left_out;
	uint32_t too_short;
};

/*
 * The levels of a scope. Above the last, a call is recorded, and takes one off. Only a root is
 * recorded at the first, and nothing at the second.
 */
enum cw_level {
	CW_LEVEL_OUTSIDE_ROOTS,
	CW_LEVEL_DEEPEST,
};

#define CW_SCOPE_LEVELS (UINT64_C(0xffffffff) & ~(uint64_t)CW_SCOPE_BYTES)

static inline unsigned cw_scope_level(uint64_t scope)
{
	return (uint32_t)scope / CW_SCOPE_LEVEL;
}

static inline uint64_t cw_scope_at(uint64_t scope, unsigned level)
{
	return (scope & ~CW_SCOPE_LEVELS) + (uint64_t)level * CW_SCOPE_LEVEL;
}

static inline unsigned cw_scope_path(uint64_t scope)
{
	return (scope >> CW_SCOPE_PATH_SHIFT) % CW_PATHS;
}

static inline unsigned cw_scope_arguments(uint64_t scope)
{
	return scope >> CW_SCOPE_ARGUMENTS_SHIFT & 0xf;
}

static inline bool cw_scope_holds_calls(uint64_t scope)
{
	return scope >> CW_SCOPE_HOLDS_BIT & 1;
}

static inline bool cw_scope_wants_result(uint64_t scope)
{
	return scope >> CW_SCOPE_RESULT_BIT & 1;
}

static inline size_t cw_scope_frames(uint64_t scope)
{
	return (scope & CW_SCOPE_BYTES) / CW_FRAME_SIZE;
}

bool cw_filter_has_cpu(const struct cw_filter *filter, unsigned id);

/* The scope that `graph` would start with under this filter, inside any root, if it came next. */
uint64_t cw_filter_next_scope(const struct cw_filter *filter);

/* Under the command lock, the first with the rings held. The last brings both to the CPUs. */
void cw_filter_set(unsigned recorder, const struct cw_filter *filter, struct cw_hidden_costs costs);
void cw_filter_watch(uint64_t ticks);
int cw_filters_publish(void);

/* With interrupts masked: after the filters have changed, and after the CPU's work has. */
void cw_filter_follow_all(struct cw_cpu *cpu);
void cw_filter_follow_thread(struct cw_cpu *cpu);

#endif
