/*
 * layout.h: the structures that C and the trampolines share.
 * A firmware provides their storage and leaves their fields alone.
 */
#ifndef CALLWAKE_LAYOUT_H
#define CALLWAKE_LAYOUT_H

#include <callwake/config.h>

/* Plain numbers, so that they can go anywhere in assembly. base/offsets.c checks them. */
#define CW_CPU_RING   0
#define CW_FRAME_SITE 0

#if CW_MICROCONTROLLER
#define CW_CPU_THREAD	 4
#define CW_CPU_OPEN_RING 8
#define CW_RING_COUNTER	 0
#define CW_RING_TURNS	 4
#define CW_RING_NEXT	 8
#define CW_RING_LIMIT	 12
#define CW_THREAD_TOP	 24
#define CW_THREAD_LAST	 28
#else
#define CW_RING_NOTES		   0
#define CW_RING_NEXT		   8
#define CW_THREAD_REPORTED	   0
#define CW_THREAD_OVERHEAD	   8
#define CW_THREAD_SCOPE		   16
#define CW_THREAD_TOP		   24
#define CW_CPU_THREAD		   8
#define CW_CPU_TALLIES		   16
#define CW_CPU_SELF		   24
#define CW_CPU_FLOOR		   32
#define CW_CPU_STALE		   40
#define CW_CPU_MIN_TICKS	   48
#define CW_CPU_SHORT_COST	   56
#define CW_CPU_WATCH_TICKS	   64
#define CW_CPU_LEFT_OUT_COST	   72
#define CW_CPU_LEFT_OUT		   76
#define CW_CPU_WANTS_STACKS	   77
#define CW_RING_LIMIT		   16
#define CW_RING_IS_OPEN		   24
#define CW_RING_UNCOMMITTED	   28
#define CW_THREAD_LAST		   32
#define CW_THREAD_HOOK_DEPTH	   40
#define CW_THREAD_IN_CALLBACK	   44
#define CW_THREAD_ACCOUNTED	   48
#define CW_THREAD_PROFILE_OVERHEAD 56
#define CW_THREAD_PROFILED	   64
#define CW_THREAD_INTERRUPTED	   72
#define CW_THREAD_SWITCHED_OUT	   80
#define CW_THREAD_BOTTOM	   88
#define CW_HOOK_QUICK		   40
#endif

#if __SIZEOF_POINTER__ == 8
#define CW_FRAME_CALLER 8
#define CW_FRAME_SP	16
#define CW_FRAME_DATA	24
#define CW_FRAME_SIZE	32
#else
#define CW_FRAME_CALLER 4
#define CW_FRAME_SP	8
#define CW_FRAME_DATA	12
#define CW_FRAME_SIZE	16
#endif

/* A gate holds 0, or the enum cw_trampoline that its site goes on to. The common one comes last. */
#define CW_GATE_FUNCTION 1
#define CW_GATE_GRAPH	 2
#define CW_GATE_COMMON	 9

/* In the order of enum cw_trampoline. */
#define CW_EACH_TRAMPOLINE                                                                        \
	cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, cw_profile_trampoline, \
		cw_filtered_function_trampoline, cw_filtered_graph_trampoline,                    \
		cw_watched_graph_trampoline, cw_maxstack_trampoline, cw_cover_trampoline

/*
 * Where `cover` alone watches a function, the pointer before it is odd, and lies this far below a
 * byte whose top bit says that the function has run. In any struct cw_hook, that byte is 0.
 */
#define CW_TAGGED_HAS_RUN 33

/* Under CW_CPUS, from one CPU's struct cw_cpu to the next. */
#define CW_CPU_SHIFT 13

/* From one of cw_isa_samples to the next. */
#define CW_SAMPLE_SIZE 32

/* The low three bits of a frame's `sp`. */
#define CW_FRAME_GRAPH	  0
#define CW_FRAME_CALLBACK 1
#define CW_FRAME_WORDS	  2
#define CW_FRAME_PROFILE  3
#define CW_FRAME_FILTERED 4 /* `graph` with options */
#define CW_FRAME_HELD	  5 /* the same, while --min holds its entry back */
#define CW_FRAME_WATCHED  6 /* `graph` beside a duration trigger */
#define CW_FRAME_CUT	  7 /* a profiled call that has been counted already */
#define CW_FRAME_KINDS	  8

/*
 * What a call keeps, from its top frame, on a 64-bit CPU; see hook/return.h. A filtered call keeps
 * only the outer scope, and a watched one only its time, both in CW_FRAME_DATA.
 */
#define CW_HELD_ENTERED	     24
#define CW_HELD_INTERRUPTED  (-32)
#define CW_HELD_SWITCHED_OUT (-24)
#define CW_HELD_OVERHEAD     (-16)
#define CW_HELD_SCOPE	     (-8)
#define CW_HELD_ARGUMENTS    (-64) /* a frame of words for each three, downwards */

#define CW_PROFILE_ENTERED   24
#define CW_PROFILE_ACCOUNTED (-32)
#define CW_PROFILE_PROFILED  (-24)
#define CW_PROFILE_OVERHEAD  (-16)
#define CW_PROFILE_IS_NESTED (-8)

/*
 * A call inside another of the same function has this bit's value added to its time of entry. It
 * then seems shorter than any before, and the usual return needs no test of its own for it.
 */
#define CW_NESTED_BIT 62

/*
 * A thread's scope says what `graph` with options does with its next call. Each recorded call
 * takes one level off it, and its return puts the outer scope back.
 *
 *   63..41      40    39..36     35     34      33..32  31..8   7..0
 *   generation  bare  arguments  holds  result  path    levels  bytes of frames
 *
 * `holds` stands for --min, and `bare` for --min without arguments.
 */
#define CW_SCOPE_BYTES		  0xff
#define CW_SCOPE_LEVEL		  0x100
#define CW_SCOPE_PATH_SHIFT	  32
#define CW_SCOPE_RESULT_BIT	  34
#define CW_SCOPE_HOLDS_BIT	  35
#define CW_SCOPE_ARGUMENTS_SHIFT  36
#define CW_SCOPE_BARE_BIT	  40
#define CW_SCOPE_GENERATION_SHIFT 41

/* The low bits of an exit's `detail` name the path that its call took, and so its cost. */
#define CW_PATH_PLAIN	 0
#define CW_PATH_WATCHED	 1
#define CW_PATH_FILTERED 2 /* and the next, for one set of options after the other */
#define CW_PATHS	 4

/* The tracer's own time is counted in ticks, shifted by this. */
#define CW_COST_SHIFT 16

/* The bits of cw_options.left_out, which are those of the recorders. */
#define CW_LEFT_OUT_OF_FUNCTION 1
#define CW_LEFT_OUT_OF_GRAPH	2
#define CW_LEFT_OUT_OF_PROFILE	4

/* struct cw_tallies and struct cw_tally. */
#define CW_TALLIES_MULTIPLIER  0
#define CW_TALLIES_SIZE	       8
#define CW_TALLIES_INSIDE_COST 16
#define CW_TALLIES_CALL_COST   24
#define CW_TALLIES_PROBE_COST  32
#define CW_TALLIES_SEARCH_COST 40
#define CW_TALLIES_NESTED_COST 48
#define CW_TALLIES_FRAME_COST  56
#define CW_TALLIES_ENTRIES     88
#define CW_TALLY_SITE	       0
#define CW_TALLY_TIMED	       8
#define CW_TALLY_SELF	       16
#define CW_TALLY_SHORTEST      24
#define CW_TALLY_LONGEST       32
#define CW_TALLY_TOTAL	       40
#define CW_TALLY_OVERHEAD      48
#define CW_TALLY_NESTED	       56
#define CW_TALLY_SIZE	       88

/* Rounding can make a call seem this many ticks shorter than nothing. */
#define CW_ROUNDING_TICKS 4

/*
 * So can costs that are less now than when they were measured, by up to four times a call's. More
 * than both needs a look from C, since the clock may have stepped back.
 */
#define CW_LEEWAY_SHIFT (CW_COST_SHIFT - 2)

/* A function's bit in cw_thread.profiled is its resume address, shifted by this, modulo 64. */
#define CW_PROFILED_SHIFT 4

/* The bits of cw_stops: why nothing is being recorded. */
#define CW_STOP_PAUSED	 1
#define CW_STOP_FROZEN	 2
#define CW_STOP_IDLE	 4
#define CW_STOP_HELD	 8  /* by a command */
#define CW_STOP_SOON	 16 /* a freeze is due, so each event must look at the clock */
#define CW_STOPS_BY_USER (CW_STOP_PAUSED | CW_STOP_FROZEN) /* these stop the profile too */

#define CW_SLOT_TIME   0
#define CW_SLOT_WHAT   8
#define CW_SLOT_DETAIL 12
#define CW_SLOT_SIZE   16

/* The same for a struct cw_short_slot, whose `what` has its lap in the top byte. */
#define CW_SHORT_SLOT_WHAT 4
#define CW_SHORT_SLOT_SIZE 8
#define CW_SHORT_LAP_SHIFT 24

/* The low two bits of a slot's `what`. */
#define CW_KIND_CALL  0
#define CW_KIND_ENTRY 1
#define CW_KIND_EXIT  2
#define CW_KIND_NOTE  3
#define CW_KIND_MASK  3

/* The `what` of the words that a trampoline adds to a record; see <callwake/format.h>. */
#define CW_WORD_ARGUMENT 0x03f
#define CW_WORD_RESULT	 0x83f
#define CW_WORD_HIDDEN	 0xe3f
#define CW_MAX_WORDS	 9 /* after one record */

#ifndef __ASSEMBLER__

#include <callwake/base.h>

#define CW_NAME_SIZE  16
#define CW_ERROR_SIZE 192

/* Only a microcontroller's struct cw_cpu is the library's own, and so can be given another size. */
#if !CW_MICROCONTROLLER
#define CW_FIRST_THREAD_DEPTH 128
#elif !defined(CW_FIRST_THREAD_DEPTH)
#define CW_FIRST_THREAD_DEPTH (CW_SHARING ? 63 : 31)
#endif
#define CW_TIMED_IRQ_DEPTH (CW_MICROCONTROLLER && !CW_CONSOLE ? 1 : 4)

/*
 * One record. A call, entry or exit has what = (resume address << site_shift) | kind, where the
 * resume address is the end of the function's site. `detail` is the caller, or an exit's path.
 */
struct cw_slot {
	uint64_t time;
	uint32_t what;
	uint32_t detail;
};

/* A microcontroller keeps a record in one or two of these; see core/format/short.h. */
struct cw_short_slot {
	uint32_t time;
	uint32_t what;
};

#if CW_MICROCONTROLLER
typedef struct cw_short_slot cw_ring_slot;
#else
typedef struct cw_slot cw_ring_slot;
#endif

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
#if CW_MICROCONTROLLER
	const volatile uint32_t *counter;
	uint32_t turns; /* the low half of `laps`, but always up to date; see record/lock_free.c */
	cw_ring_slot *next;
	cw_ring_slot *limit;
	uint32_t missed; /* events that were dropped without a mask, and are not in `dropped` yet */
	uint32_t time_flip; /* the bits of a counter that counts down */
	uint64_t notes;
#else
	uint64_t notes;	     /* records, dropped or not, that are no events */
	cw_ring_slot *next;  /* storing this commits a record */
	cw_ring_slot *limit; /* where the fast paths hand over to C; NULL: at once */
#endif
	uint32_t is_open;     /* the newest gap has ended */
	uint32_t uncommitted; /* what a trampoline last added to `notes`, just before its commit */
	struct cw_tallies *tallies;
	cw_ring_slot *start;
	cw_ring_slot *end;
	uint64_t laps;
	uint64_t dropped; /* records refused by a full ring */
	uint64_t events_dropped;
	uint64_t unhooked; /* entries that found the shadow stack full */
	uint32_t changes;  /* odd while C is changing the counts */
	uint32_t thread;   /* running after the newest record */
	uint32_t cpu;
	uint8_t lane;
	uint8_t in_use;	   /* its CPU has come online */
	cw_bool has_words; /* trampolines may write CW_MAX_WORDS slots past `limit` and `next` */
	cw_bool has_laps;  /* its short slots say which lap they are of */
	uint64_t trimmed;  /* in the host's copy: the records below this number were not fetched */

	/* Record numbers of a stream: the writer's progress, and the reader's. */
	uint64_t handed_over;
	uint64_t drained;

	struct cw_reader reader;       /* of `show`, `dump` or the stream; under the command lock */
	struct cw_reader crash_reader; /* a crash has no lock */

	/* A stream sends each batch newest first. It has sent these records of the latest. */
	uint64_t sent_from;
	uint64_t sent_to;
} __attribute__((aligned(CW_MICROCONTROLLER ? 8 : 64)));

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
	struct cw_slow_path *slow_path;
};

/* Ticks in which a thread's own code did not run, counted while a recorder is on. */
struct cw_absence {
	uint64_t interrupted;
	uint64_t switched_out;
};

struct cw_thread {
	/*
	 * What the tracer has cost this thread, beyond what the trace's records imply, and how much
	 * of that the trace has been told. See base/overhead.h.
	 */
	uint64_t reported;
	uint64_t overhead;

	uint64_t scope;
	struct cw_frame *top;  /* the newest frame; `bottom` when there is none */
	struct cw_frame *last; /* the fast paths push no more once top is here; see port/reap.c */

	/*
	 * The thread writes these, as do the interrupts on top of it; a grace period reads them.
	 * The common trampoline clears all three with one store. See patch/grace.h for threads
	 * that the port hides.
	 */
	uint32_t hook_depth;
	cw_bool in_callback;
	cw_bool holds_up_grace; /* set by a grace period */

	uint64_t accounted; /* ticks that are no open call's own: ended calls, and absences */
	uint64_t profile_overhead;
	uint64_t profiled; /* a filter over the functions that have profiled calls open */
	struct cw_absence absence;

	struct cw_frame *bottom;
	struct cw_thread *next; /* under the thread list's lock */
	uint32_t id;
	uint32_t runs; /* times switched in, so that a reader can tell when a stretch is missing */
	uint32_t last_cpu;
	uint32_t parked_in_sites;
	uint32_t trap_depth;
	uint32_t profile_epoch; /* that its profiled calls belong to */
	uint32_t judged_by;	/* the generation of the filters that `left_out` is from */
	uint8_t left_out;
	cw_bool silent; /* its own calls are not recorded */
	struct cw_context context;
	uint64_t left_at; /* 0 while it runs, or if no recorder was on then */

	struct cw_thread_name *remembered;
	char name[CW_NAME_SIZE];
#if !CW_MICROCONTROLLER
	uint32_t capacity; /* the frames above `bottom` */
	uint32_t patience; /* how many more entries will look for dead calls */
#endif
	const char *error_place;			    /* in the command's line */
	char error[CW_MICROCONTROLLER ? 1 : CW_ERROR_SIZE]; /* there, all threads share one */
};

/* A CPU's own copy of the recorders' options, as they apply to what it is running now. */
struct cw_options {
	uint64_t floor; /* `graph` leaves a call out unless its thread's scope is above this */
	uint64_t stale; /* a scope below this is from earlier options */
	uint64_t min_ticks;
	uint64_t short_cost;  /* of a call that is shorter than that */
	uint64_t watch_ticks; /* no duration trigger fires for a shorter call */
	uint32_t left_out_cost;
	uint8_t left_out;
	cw_bool wants_stacks;

	uint8_t left_out_of_cpu;
	uint8_t left_out_of_interrupts;
	uint64_t first_scope; /* of a thread or an interrupt that is in no recorded call */
	uint32_t root_level;  /* the scope's level where a root is entered */
	uint32_t generation;  /* of the filters that these are from */
};

/* An interrupt that is being timed, and how its thread stood when it began. */
struct cw_timed_irq {
	uint64_t began_in_trace; /* both without their overhead */
	uint64_t began_in_profile;
	uint64_t interrupted;
	uint64_t accounted;
	uint64_t scope;
};

/* So that no two CPUs write to one cache line. */
#define CW_CPU_ALIGNMENT (CW_SMP ? 128 : 8)

struct cw_cpu {
	struct cw_ring *ring;
	struct cw_thread *thread;
#if CW_MICROCONTROLLER
	const struct cw_ring *open_ring; /* for lock-free recorders; see record/lock_free.c */
#endif
	struct cw_tallies *tallies; /* its ring's, while the fast paths may use them */
	struct cw_cpu *self;
	struct cw_options options;
	struct cw_cpu *next;
	struct cw_ring *lanes; /* CW_LANES of them */
	struct cw_thread *previous_thread;
	unsigned id;

	/* Each CPU writes its own; whoever holds the command lock reads them. */
	cw_bool online;
	cw_bool is_under_load; /* in `selftest` */
	uintptr_t served;      /* the last request that it answered */
	uint64_t parked;       /* the rendezvous that it is in, or 0 */
	uint64_t traps_emulated;
	uint32_t nmi_depth;
	uint32_t irq_depth;
	struct cw_timed_irq irqs[CW_TIMED_IRQ_DEPTH];
	uint64_t answered_at; /* the last time that the rings were held or released */
	int64_t skew;	      /* how far its clock was found to be ahead */

	struct cw_thread first_thread;
	struct cw_frame first_frames[CW_FIRST_THREAD_DEPTH + 1];
} __attribute__((aligned(CW_CPU_ALIGNMENT)));

#endif
#endif
