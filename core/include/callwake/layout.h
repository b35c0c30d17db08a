/*
 * layout.h: the structures that C and the trampolines share.
 * A firmware provides their storage and leaves their fields alone.
 */
#ifndef CALLWAKE_LAYOUT_H
#define CALLWAKE_LAYOUT_H

/* Plain numbers, so that they can go anywhere in assembly. base/image.c checks them. */
#define CW_CPU_RING	    0
#define CW_RING_NEXT	    0
#define CW_TALLIES_END_CALL 0
#define CW_THREAD_TOP	    0
#define CW_FRAME_SITE	    0

#if __SIZEOF_POINTER__ == 8
#define CW_CPU_THREAD	      8
#define CW_CPU_SELF	      16
#define CW_RING_LIMIT	      8
#define CW_RING_TALLIES	      16
#define CW_THREAD_LAST	      8
#define CW_THREAD_HOOK_DEPTH  16
#define CW_THREAD_IN_CALLBACK 20
#define CW_THREAD_ACCOUNTED   24
#define CW_THREAD_PROFILED    32
#define CW_HOOK_QUICK	      40
#define CW_FRAME_CALLER	      8
#define CW_FRAME_SP	      16
#define CW_FRAME_DATA	      24
#define CW_FRAME_SIZE	      32
#else
#define CW_CPU_THREAD	      4
#define CW_CPU_SELF	      8
#define CW_RING_LIMIT	      4
#define CW_RING_TALLIES	      8
#define CW_THREAD_LAST	      4
#define CW_THREAD_HOOK_DEPTH  8
#define CW_THREAD_IN_CALLBACK 12
#define CW_THREAD_ACCOUNTED   16
#define CW_THREAD_PROFILED    24
#define CW_HOOK_QUICK	      24
#define CW_FRAME_CALLER	      4
#define CW_FRAME_SP	      8
#define CW_FRAME_DATA	      12
#define CW_FRAME_SIZE	      16
#endif

/* The low three bits of a frame's `sp`. All but the first keep it off the fast path. */
#define CW_FRAME_GRAPH	  0
#define CW_FRAME_CALLBACK 1
#define CW_FRAME_WORDS	  2
#define CW_FRAME_PROFILE  3
#define CW_FRAME_FILTERED 4
#define CW_FRAME_KINDS	  8

/* A function's bit in cw_thread.profiled is its resume address, shifted by this, modulo 64. */
#define CW_PROFILED_SHIFT 4

/* The bits of cw_stops: why nothing is being recorded. */
#define CW_STOP_PAUSED	 1
#define CW_STOP_FROZEN	 2
#define CW_STOP_IDLE	 4
#define CW_STOP_HELD	 8  /* by a command */
#define CW_STOP_SOON	 16 /* a freeze is due, so each event must look at the clock */
#define CW_STOPS_PROFILE (CW_STOP_PAUSED | CW_STOP_FROZEN)

#define CW_SLOT_TIME   0
#define CW_SLOT_WHAT   8
#define CW_SLOT_DETAIL 12
#define CW_SLOT_SIZE   16

/* The low two bits of a slot's `what`. */
#define CW_KIND_CALL  0
#define CW_KIND_ENTRY 1
#define CW_KIND_EXIT  2
#define CW_KIND_NOTE  3
#define CW_KIND_MASK  3

#ifndef __ASSEMBLER__

#include <callwake/base.h>

#define CW_NAME_SIZE	      16
#define CW_ERROR_SIZE	      192
#define CW_FIRST_THREAD_DEPTH 128
#define CW_TIMED_IRQ_DEPTH    4

/*
 * One record. A call, entry or exit has what = (resume address << site_shift) | kind, where the
 * resume address is the end of the function's site. `detail` is the caller; an exit has none.
 */
struct cw_slot {
	uint64_t time;
	uint32_t what;
	uint32_t detail;
};

/* NMIs have a ring of their own, so that they never meet a half-written record. */
enum cw_lane {
	CW_LANE_MAIN,
	CW_LANE_NMI,
	CW_LANE_NESTED, /* has no slots: counts the events of nested NMIs as dropped */
	CW_LANES,
};

/* Where someone who reads a ring has got to: between two records, by their numbers. */
struct cw_reader {
	uint64_t number;
	uint64_t end;
	uint32_t thread; /* running there */
};

/* Only its own CPU writes a ring, except that anyone may clear `limit`. */
struct cw_ring {
	struct cw_slot *next;  /* storing this commits a record */
	struct cw_slot *limit; /* where the fast paths hand over to C; NULL: at once */
	struct cw_tallies *tallies;
	struct cw_slot *start;
	struct cw_slot *end;
	uint64_t laps;
	uint64_t dropped; /* records refused by a full ring */
	uint64_t events_dropped;
	uint64_t notes;	   /* records, dropped or not, that are no events */
	uint64_t unhooked; /* entries that found the shadow stack full */
	uint32_t changes;  /* odd while C is changing the counts */
	uint32_t thread;   /* running after the newest record */
	uint32_t cpu;
	uint8_t lane;
	uint8_t in_use;	  /* its CPU has come online */
	uint32_t is_open; /* the newest gap has ended */
	uint64_t trimmed; /* in the host's copy: the records below this number were not fetched */

	/* Record numbers of a stream: the writer's progress, and the reader's. */
	uint64_t handed_over;
	uint64_t drained;

	struct cw_reader reader;       /* of `show`, `dump` or the stream; under the command lock */
	struct cw_reader crash_reader; /* a crash has no lock */

	/* A stream sends each batch newest first. It has sent these records of the latest. */
	uint64_t sent_from;
	uint64_t sent_to;
} __attribute__((aligned(64)));

/* A call whose return is hooked. */
struct cw_frame {
	uintptr_t site;	  /* the resume address */
	uintptr_t caller; /* the real return address */
	uintptr_t sp;	  /* as it will be once the function has returned */
	uintptr_t data;	  /* for the subscriber */
};

/* What an interrupt puts aside, since its handler is no part of the code that it stopped. */
struct cw_context {
	uintptr_t *saved_words; /* of the running callback */
	uintptr_t bypass;	/* the function whose next call is not to be redirected */
};

/* Ticks in which a thread's own code did not run, counted while a recorder is on. */
struct cw_absence {
	uint64_t interrupted;
	uint64_t switched_out;
};

struct cw_thread {
	struct cw_frame *top;  /* the newest frame; `bottom` when there is none */
	struct cw_frame *last; /* the stack is full when top is here */

	/*
	 * The thread writes these, as do the interrupts on top of it; a grace period reads them.
	 * The common trampoline clears all three with one store. See patch/grace.h for threads
	 * that the port hides.
	 */
	uint32_t hook_depth;
	bool in_callback;
	bool holds_up_grace; /* set by a grace period */

	uint64_t accounted; /* ticks that are no open call's own: ended calls, and absences */
	uint64_t profiled;  /* a filter over the functions that have profiled calls open */

	struct cw_frame *bottom;
	struct cw_thread *next; /* under the thread list's lock */
	uint32_t id;
	uint32_t runs; /* times switched in, so that a reader can tell when a stretch is missing */
	uint32_t parked_in_sites;
	uint32_t trap_depth;
	struct cw_context context;
	bool silent; /* its own calls are not recorded */

	struct cw_absence absence;
	uint64_t left_at;
	uint32_t irq_depth;
	struct {
		uint64_t began;
		uint64_t accounted;
		uint64_t interrupted;
	} irqs[CW_TIMED_IRQ_DEPTH];

	struct cw_thread_name *remembered;
	char name[CW_NAME_SIZE];
	const char *error_place; /* in the command's line */
	char error[CW_ERROR_SIZE];
};

/* So that no two CPUs write to one cache line. */
#define CW_CPU_ALIGNMENT (CW_SMP ? 128 : 8)

struct cw_cpu {
	struct cw_ring *ring;
	struct cw_thread *thread;
	struct cw_cpu *self;
	struct cw_cpu *next;
	struct cw_ring *lanes; /* CW_LANES of them */
	struct cw_thread *previous_thread;
	unsigned id;

	/* Each CPU writes its own; whoever holds the command lock reads them. */
	bool online;
	uintptr_t served; /* the last request that it answered */
	uint64_t parked;  /* the rendezvous that it is in, or 0 */
	uint64_t traps_emulated;
	uint32_t nmi_depth;

	struct cw_thread first_thread;
	struct cw_frame first_frames[CW_FIRST_THREAD_DEPTH + 1];
} __attribute__((aligned(CW_CPU_ALIGNMENT)));

#endif
#endif
