/* overhead.h: how every view says what the tracer cost. The caller frees the text. */
#ifndef VIEW_OVERHEAD_H
#define VIEW_OVERHEAD_H

#include "capture/dump.h"

/* For sums. */
char *describe_overhead(uint64_t ns, bool may_be_more, bool is_raw);

/* For true instants, of a dump that has been counted. NULL if the cost was not measured. */
char *describe_cost_per_call(const struct dump *dump);

#endif
