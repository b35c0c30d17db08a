/* probe.h: what the rest of the console needs to know of probes. Under the command lock. */
#ifndef CW_CONSOLE_PROBE_H
#define CW_CONSOLE_PROBE_H

#include "format/span.h"

struct cw_span cw_probe_variables(struct cw_span place); /* between blanks */
const char *cw_probe_text(uint32_t number);		 /* NULL if it has been forgotten */
bool cw_print_probes(void);				 /* false if there are none */

#endif
