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

struct cw_stream;

/* Under the command lock, unless it says otherwise. */
struct cw_recording {
	unsigned sources;
	enum cw_keep keep;
	size_t bytes_per_cpu;
	unsigned dumps;
	uint64_t freeze_at;	    /* with CW_STOP_SOON; any context */
	struct cw_header *previous; /* what the last boot left, or NULL */

	/* Optional parts set these as they start, so that unused ones are not linked. */
	const struct cw_stream *stream;
	void (*freeze)(void);
	int (*clear_profile)(void);
	void (*charge_absence)(struct cw_thread *thread, struct cw_absence absence);
};

extern struct cw_recording cw_recording;

#endif
