/* coverage.h: which functions have run. Under the command lock. */
#ifndef CW_RECORD_COVERAGE_H
#define CW_RECORD_COVERAGE_H

#include "site/selection.h"

int cw_coverage_start(struct cw_selection *selection);
int cw_coverage_stop(void);
int cw_coverage_clear(void);

#endif
