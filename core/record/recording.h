/* recording.h: what is being recorded, and how. */
#ifndef CW_RECORD_RECORDING_H
#define CW_RECORD_RECORDING_H

#include <callwake.h>

#include "base/header.h"

/* The bits of cw_recording.sources and cw_hook.recorder, after those of enum cw_recorder. */
#define CW_SOURCE_PROFILE  4u
#define CW_SOURCE_MARKS	   8u
#define CW_SOURCE_TRIGGERS 16u
#define CW_SOURCE_STACKS   32u /* triggers that only record a stack */
#define CW_SOURCE_IRQSOFF  64u
#define CW_SOURCE_WAKEUP   128u
#define CW_SOURCE_MAXSTACK 256u
#define CW_SOURCE_PROBES   512u

/* Of those bits, the highest that stands for a hook on sites. */
#define CW_LAST_RECORDER (CW_CONSOLE ? CW_SOURCE_PROFILE : CW_RECORDER_GRAPH)

/* Under the command lock, unless it says otherwise. */
struct cw_recording {
	unsigned sources;
	unsigned dumps;
	enum cw_keep keep;
	bool is_streaming; /* read it through cw_is_streaming() */
	size_t bytes_per_cpu;
};

extern struct cw_recording cw_recording;

#endif
