/* profile.h: calls and times per function. Under the command lock. */
#ifndef CW_RECORD_PROFILE_H
#define CW_RECORD_PROFILE_H

#include <callwake/hook.h>

#include "hook/return.h"
#include "patch/text.h"

/* A table for each ring, in one block. */
struct cw_profile_tables {
	char *memory;
	size_t functions;
	bool was_in_use;
};

extern struct cw_hook cw_profile_hook;

/* A new profile allocates tables, swaps them for the current ones, and frees what it is left. */
int cw_profile_allocate(struct cw_profile_tables *tables, size_t functions);
void cw_profile_swap(void *tables);
void cw_profile_free(const struct cw_profile_tables *tables);

void cw_profile_forget(const struct cw_range *range); /* once no thread can be in it */
void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls);
int cw_profile_clear(void);

/* These two work in any context. The second adds to the innermost profiled call, masked. */
cw_return_handler cw_profile_returned;
void cw_profile_charge(struct cw_thread *thread, struct cw_absence absence);

#endif
