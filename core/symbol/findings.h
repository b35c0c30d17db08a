/* findings.h: starts and stops what keeps findings. Under the command lock. */
#ifndef CW_SYMBOL_FINDINGS_H
#define CW_SYMBOL_FINDINGS_H

#include "format/span.h"

int cw_maxstack_matching(struct cw_span patterns);
int cw_cover_matching(struct cw_span patterns);
int cw_findings_stop(void);

#endif
