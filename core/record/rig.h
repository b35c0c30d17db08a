/*
 * rig.h: times an empty function through a trampoline. Meanwhile the CPU has a ring, a thread and a
 * table of their own, so the trace sees nothing of this.
 */
#ifndef CW_RECORD_RIG_H
#define CW_RECORD_RIG_H

#include <callwake/hook.h>

#include "base/header.h"
#include "format/isa.h"

/* After a sample for each trampoline. */
enum {
	CW_SAMPLE_OFF = CW_TRAMPOLINES,
	CW_SAMPLE_SUBSCRIBED, /* enters the common trampoline as if from the site in its argument */
};

#define CW_RIG_FRAMES  12
#define CW_RIG_TALLIES 2

struct cw_rig {
	struct cw_ring ring;
	struct cw_thread thread;
	struct cw_options options;
	struct cw_frame frames[CW_RIG_FRAMES];
	cw_ring_slot slots[2 * (CW_MAX_WORDS + 1)];
	uint64_t unreported; /* at each call */
	size_t exit_slot;
	unsigned noise_shift;
	uint64_t inside;  /* from each entry to its exit, in the last run */
	uintptr_t resume; /* of the last sample that came to C */
	void (*enter)(struct cw_thread *thread, struct cw_regs *regs); /* which runs this, if set */
	union {
		struct cw_tallies table;
		char room[sizeof(struct cw_tallies) + CW_RIG_TALLIES * sizeof(struct cw_tally)];
	};
};

void cw_rig_set_up(struct cw_rig *rig);

/* What a call of that sample costs beyond one that is off, and the part that a recorder sees. */
struct cw_path_cost cw_rig_measure(struct cw_rig *rig, unsigned sample);

/* While it is, slow paths time themselves. */
extern bool cw_rig_is_running;

/* Samples have no subscriber, so one that comes to C must go no further than these. Any context. */
bool cw_is_sample(uintptr_t resume);
void cw_enter_sample(struct cw_regs *regs);

#endif
