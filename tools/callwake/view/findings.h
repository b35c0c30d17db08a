/* findings.h: the parts of `report` that come from `irqsoff`, `wakeup`, `maxstack` and `cover`. */
#ifndef VIEW_FINDINGS_H
#define VIEW_FINDINGS_H

#include "model/selection.h"

bool has_findings(const struct dump *dump);
void print_findings(const struct selection *selection);
void print_findings_json(const struct selection *selection); /* members, each with its comma */

/* In findings.c, for both: the functions that were called in the worst stretch, dearest first. */
GArray *calls_in_worst(struct dump *dump, enum cw_peak_kind kind); /* struct row */
uint64_t tracers_longest(const struct dump *dump);
const char *waker_name(const struct dump *dump, const struct peak *peak);

#endif
