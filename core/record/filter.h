/* filter.h: `function` and `graph` with options. */
#ifndef CW_RECORD_FILTER_H
#define CW_RECORD_FILTER_H

#include <callwake.h>
#include <callwake/hook.h>

#include "hook/return.h"
#include "site/selection.h"

#define CW_MAX_CPU_RANGES 8

struct cw_filter {
	struct cw_bounds cpus[CW_MAX_CPU_RANGES];
	size_t cpu_ranges;
	char thread[2 * CW_NAME_SIZE]; /* a glob, or "" */
	uint32_t thread_id;
	bool has_roots;
	bool stack;
	bool result;
	unsigned arguments;
	unsigned depth;
	uint64_t min_ticks;
	uint32_t generation; /* tells its calls on a shadow stack from an earlier filter's */
};

cw_return_handler cw_filter_returned;

bool cw_filter_has_cpu(const struct cw_filter *filter, unsigned id);
struct cw_hook *cw_filter_hook(enum cw_recorder recorder);
void cw_filter_set(enum cw_recorder recorder, const struct cw_filter *filter,
		   const struct cw_selection *roots);

#endif
