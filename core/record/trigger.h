/* trigger.h: the table of triggers. Under the command lock. */
#ifndef CW_RECORD_TRIGGER_H
#define CW_RECORD_TRIGGER_H

#include <callwake/hook.h>
#include <callwake/trigger.h>

#include "hook/return.h"
#include "record/probe.h"
#include "site/selection.h"

struct cw_probe;

struct cw_trigger_state {
	int number;
	size_t place; /* below CW_MAX_TRIGGERS */
	const struct cw_trigger *is;
	struct cw_hook *hook;
	unsigned fired;
};

/* One that is not in use has CW_ON_CALL, which always holds. */
static inline struct cw_condition cw_trigger_condition(const struct cw_trigger *is, size_t index)
{
	if (index)
		return is->also[index - 1];
	return (struct cw_condition){ is->subject, is->argument, is->comparison, is->operand,
				      is->mask };
}

/* Knows the types of a function's arguments and result. */
typedef uint32_t cw_types_of(uintptr_t function);

int cw_trigger_attach(const struct cw_trigger *trigger, const struct cw_selection *selection,
		      cw_types_of *types_of);
int cw_trigger_attach_to_probe(const struct cw_trigger *trigger, struct cw_probe *probe);
int cw_trigger_detach(int number);
bool cw_trigger_next(struct cw_trigger_state *state); /* the next above state->number */
void cw_triggers_follow_rate(void); /* of the clock; cw_filters_publish() must follow */

/* In any context. `places` has a bit for each trigger that is to test the pass. */
void cw_triggers_test_pass(const uint32_t *places, const struct cw_probe_pass *pass);

/* In any context, for a call that `graph` recorded beside a trigger on its duration. */
cw_return_handler cw_watched_returned;

#endif
