/* tracepoints.h: interrupts and thread switches in the trace. */
#ifndef CW_RECORD_TRACEPOINTS_H
#define CW_RECORD_TRACEPOINTS_H

#include <callwake/layout.h>

void cw_timing_reset(void);		   /* while no recorder is on */
void cw_ring_catch_up(struct cw_cpu *cpu); /* masked, before a note that no recorder makes */

#endif
