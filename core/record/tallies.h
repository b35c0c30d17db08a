/* tallies.h: the profile's tables, one for each ring. */
#ifndef CW_RECORD_TALLIES_H
#define CW_RECORD_TALLIES_H

#include "base/header.h"
#include "patch/text.h"

/* In one block. */
struct cw_profile_tables {
	char *memory;
	size_t functions;
	bool was_in_use;
};

/* Of a function, on the table's own CPU, with interrupts masked. NULL if the table is full. */
struct cw_tally *cw_tally_of(struct cw_tallies *table, uintptr_t resume);

/*
 * The rest are under the command lock. A new profile allocates tables, swaps them for the current
 * ones, and frees what it is left.
 */
int cw_profile_allocate(struct cw_profile_tables *tables, size_t functions,
			const struct cw_profile_costs *costs);
void cw_profile_swap(struct cw_profile_tables *tables);
void cw_profile_free(const struct cw_profile_tables *tables);

int cw_profile_clear(void);
int cw_profile_forget_times(void);
void cw_profile_forget(const struct cw_range *range); /* once no thread can be in it */

/* Over all rings. The open calls take a walk over every thread's shadow stack. */
void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls);

#endif
