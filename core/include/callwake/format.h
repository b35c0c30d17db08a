/* format.h: what the library and the host tool exchange. docs/formats.md describes it. */
#ifndef CALLWAKE_FORMAT_H
#define CALLWAKE_FORMAT_H

#include <callwake/layout.h>

CW_BEGIN_DECLS

/* A note has what = value << 8 | type << 2 | CW_KIND_NOTE. */
enum cw_note {
	CW_NOTE_UNHOOKED,  /* an entry that will have no exit. detail: as an entry's what */
	CW_NOTE_UNWOUND,   /* a call left without returning. detail: likewise */
	CW_NOTE_SWITCH,	   /* value: the previous thread. detail: the next one | its runs << 20 */
	CW_NOTE_IRQ_ENTER, /* value: the interrupt */
	CW_NOTE_IRQ_EXIT,
	CW_NOTE_STOP,	   /* a gap begins. value: the thread. detail: 1 if a stream overran */
	CW_NOTE_START,	   /* a gap ends. detail: as in a switch */
	CW_NOTE_STACK,	   /* follows a call. value: an enum cw_stack_note. detail: an address */
	CW_NOTE_LATE_EXIT, /* after a switch. value: its thread. detail: as an entry's what */
	CW_NOTE_MARK,	   /* value: an enum cw_mark_kind */
	CW_NOTE_TRIGGER,   /* value: its number. detail: as an entry's what */
	CW_NOTE_CRASH,	   /* detail: the address */

	/* These add to the record before them. */
	CW_NOTE_HIGH,  /* version 1. detail: the next value's high half, unless only its sign */
	CW_NOTE_VALUE, /* version 1. value: an enum cw_value. detail: its low half */
	CW_NOTE_TEXT,  /* value and detail: the next 3 and 4 bytes, padded with zeros */
	CW_NOTE_WORD,  /* value: an enum cw_value. The slot holds that in place of a time */

	/* Only a microcontroller has these. */
	CW_NOTE_WRAPS,	/* value: how often the counter has wrapped, modulo CW_WRAPS_MODULUS */
	CW_NOTE_TAIL,	/* only in a ring; see core/format/short.h */
	CW_NOTE_SPOILT, /* what a slot reads as that holds no record. No dump has one */

	CW_NOTE_WAKE,  /* value: the thread that became ready */
	CW_NOTE_BLOCK, /* the text says on what kind of object, and CW_VALUE_USER on which */
	CW_NOTE_PEAK,  /* value: an enum cw_peak_kind. The longest so far began CW_VALUE_USER ago */
	CW_NOTE_PROBE, /* value: its number. detail: the address. Its variables follow as arguments
			*/
	CW_NOTE_TYPES,
};

#define CW_EVENT_NOTES                                                           \
	(1 << CW_NOTE_UNHOOKED | 1 << CW_NOTE_UNWOUND | 1 << CW_NOTE_LATE_EXIT | \
	 1 << CW_NOTE_MARK | (CW_MICROCONTROLLER ? 0 : 1 << CW_NOTE_PROBE))

#define CW_WRAPS_MODULUS 0x10000
#define CW_MAX_ARGUMENTS 8
#define CW_TEXT_PER_NOTE 7
#define CW_MAX_TEXT	 63

enum cw_value {
	CW_VALUE_ARGUMENT, /* the first of CW_MAX_ARGUMENTS; repeated, it stands for the next */
	CW_VALUE_RESULT = CW_MAX_ARGUMENTS,
	CW_VALUE_ELAPSED,      /* ticks since the call began */
	CW_VALUE_INTERRUPTED,  /* the part of those spent in interrupts */
	CW_VALUE_SWITCHED_OUT, /* and switched out */
	CW_VALUE_USER,	       /* of a mark or a counter */
	CW_VALUE_WANTED,       /* version 1: how many arguments follow */

	/* The tracer's own time, in ticks << CW_COST_SHIFT. */
	CW_VALUE_HIDDEN,   /* since the thread's last record, in calls that left none */
	CW_VALUE_MEASURED, /* around this record, in place of its usual cost */
	CW_VALUE_OVERHEAD, /* within CW_VALUE_ELAPSED */

	CW_VALUE_LAST_CPU, /* where a thread ran before, if not on this CPU */
	CW_VALUE_DEPTH,	   /* of the stack, in bytes */
	CW_VALUE_FLOAT_RESULT,
	CW_VALUE_FLOAT, /* the low 64 bits of an FP argument register; repeated as an integer one is
			 */
	CW_VALUES = CW_VALUE_FLOAT + CW_MAX_ARGUMENTS,
};

enum cw_mark_kind {
	CW_MARK_INSTANT,
	CW_MARK_BEGIN,
	CW_MARK_END,
	CW_MARK_COUNTER,
};

enum cw_stack_note {
	CW_STACK_FRAME,
	CW_STACK_MAY_MISS_A_CALLER,
	CW_STACK_CUT_SHORT,
};

#define CW_THREAD_ID_BITS 20
#define CW_THREAD_ID_MASK ((1u << CW_THREAD_ID_BITS) - 1)
#define CW_RUNS_MASK	  ((1u << (32 - CW_THREAD_ID_BITS)) - 1)

static inline unsigned cw_slot_kind(const struct cw_slot *slot)
{
	return slot->what & CW_KIND_MASK;
}

static inline enum cw_note cw_note_type(const struct cw_slot *slot)
{
	return (enum cw_note)(slot->what >> 2 & 0x3f);
}

static inline uint32_t cw_note_value(const struct cw_slot *slot)
{
	return slot->what >> 8;
}

static inline cw_bool cw_slot_is_note(const struct cw_slot *slot, enum cw_note type)
{
	return (uint8_t)slot->what == ((unsigned)type << 2 | CW_KIND_NOTE);
}

static inline cw_bool cw_slot_is_event(const struct cw_slot *slot)
{
	return cw_slot_kind(slot) != CW_KIND_NOTE ||
	       (uint64_t)CW_EVENT_NOTES >> cw_note_type(slot) & 1;
}

static inline cw_bool cw_slot_is_extra(const struct cw_slot *slot)
{
	return cw_slot_kind(slot) == CW_KIND_NOTE && cw_note_type(slot) >= CW_NOTE_HIGH &&
	       cw_note_type(slot) <= CW_NOTE_WORD;
}

static inline cw_bool cw_slot_has_time(const struct cw_slot *slot)
{
	return !cw_slot_is_note(slot, CW_NOTE_WORD);
}

/* Clocks are read without a barrier, so two readings may be out of order by this much. */
#define CW_CLOCK_SLACK_NS 2000

/* From one reading to another of a counter with that many bits. 0 stands for 64. */
static inline int64_t cw_ticks_apart(uint64_t earlier, uint64_t later, unsigned bits)
{
	unsigned unused = -bits % 64;

	return (int64_t)((later - earlier) << unused) >> unused;
}

/* The clock may wrap, so times are ordered by their difference. */
static inline cw_bool cw_is_before(uint64_t time, uint64_t other)
{
	return (int64_t)(time - other) < 0;
}

/* Which thread ran just before a record, given the one that ran just after it. */
static inline uint32_t cw_thread_before(const struct cw_slot *slot, uint32_t after)
{
	if (cw_slot_is_note(slot, CW_NOTE_SWITCH) || cw_slot_is_note(slot, CW_NOTE_STOP))
		return cw_note_value(slot);
	return after;
}

/* The address that the low 32 bits of (address << shift) stand for, at or above `base`. */
static inline uint64_t cw_widen(uint32_t low, unsigned shift, uint64_t base)
{
	return base + ((uint32_t)(low - (base << shift)) >> shift);
}

/* The names table: this header, `count` names by ascending offset, then their strings. */
#define CW_NAMES_MAGIC 0x326e7763 /* "cwn2" */

#define CW_NAME_IS_DATA 0 /* in `file`: no function, but a global variable or a remark */

/* Flags in `types`. The last two make a remark, on the function whose names come next. */
#define CW_NAME_IS_PRIVATE    (1u << 27) /* modules cannot link against it */
#define CW_NAME_IS_FOLDED     (1u << 28) /* it shares its code with a different function */
#define CW_NAME_LISTS_HOSTS   (1u << 29) /* `name` lists functions that hold inlined copies */
#define CW_NAME_MAY_BE_FOLDED (1u << 30) /* `name` is an alias, or else was folded with it */
#define CW_NAME_TYPES_MASK    (CW_NAME_IS_PRIVATE - 1)

struct cw_name {
	uint32_t offset; /* from the start of the text */
	uint32_t size;
	uint32_t name; /* these two from the start of the table */
	uint32_t file;
	uint32_t sorted; /* the index of the name that has this place in the order of bytes */
	uint32_t types;	 /* an enum cw_type for each argument register, then for the result */
};

enum cw_type {
	CW_TYPE_UNKNOWN,
	CW_TYPE_S8,
	CW_TYPE_U8,
	CW_TYPE_S16,
	CW_TYPE_U16,
	CW_TYPE_S32,
	CW_TYPE_U32,
	CW_TYPE_64,
};

#define CW_TYPE_BITS 3

static inline enum cw_type cw_type_of(uint32_t types, enum cw_value value)
{
	return (enum cw_type)(types >> CW_TYPE_BITS * value & ((1 << CW_TYPE_BITS) - 1));
}

/* A register's bits beyond its value's type are junk. Without a type, a short one is an int. */
static inline int64_t cw_value_as(enum cw_type type, uint64_t bits)
{
	static const uint8_t junk[] = { 32, 56, 56, 48, 48, 32, 32, 0 };

	if (type == CW_TYPE_UNKNOWN && bits >> 32)
		return (int64_t)bits;
	bits <<= junk[type];
	return type && type % 2 == 0 ? (int64_t)(bits >> junk[type]) : (int64_t)bits >> junk[type];
}

struct cw_names {
	uint32_t magic;
	uint32_t count;
	struct cw_name names[];
};

#define cw_for_each_name(table, name)                     \
	for (const struct cw_name *name = (table)->names; \
	     (name) < (table)->names + (table)->count; (name)++)

static inline const char *cw_names_string(const struct cw_names *names, uint32_t offset)
{
	return (const char *)names + offset;
}

/* A dump is a series of chunks, each on a line: CW_CHUNK_OPEN, base64, CW_CHUNK_CLOSE. */
#define CW_DUMP_VERSION 2
#define CW_CHUNK_OPEN	"@cw:"
#define CW_CHUNK_CLOSE	'$'
#define CW_CHUNK_MAX	720 /* bytes, before base64 */

uint32_t cw_crc32(const uint8_t *bytes, size_t size);

enum cw_chunk_type {
	CW_CHUNK_HEADER,
	CW_CHUNK_RING,
	CW_CHUNK_THREADS,
	CW_CHUNK_RECORDS,
	CW_CHUNK_TEXT,
	CW_CHUNK_END,
	CW_CHUNK_SYMBOL,
	CW_CHUNK_CPUS,
	CW_CHUNK_STACK,
	CW_CHUNK_PROFILE,
	CW_CHUNK_COSTS,
	CW_CHUNK_RATES,
	CW_CHUNK_PEAKS,
	CW_CHUNK_PEAK,
	CW_CHUNK_LINKS,
	CW_CHUNK_COVERAGE,
	CW_CHUNK_PROBE,
};

/* The flags of a header chunk. */
#define CW_DUMP_OF_PREVIOUS_BOOT 1
#define CW_DUMP_STREAMED	 2
#define CW_DUMP_WAS_PAUSED	 4
#define CW_DUMP_WAS_FROZEN	 8
#define CW_DUMP_CLOCK_STEPPED	 16  /* back, under a profile or --min */
#define CW_DUMP_RATE_UNKNOWN	 32  /* port.clock_hz changed, and nothing tells when */
#define CW_DUMP_PULLED		 64  /* out of memory, at a time that is not known */
#define CW_DUMP_LACKS_CALLERS	 128 /* the `detail` of calls and entries means nothing */

/* What the fast paths cost, in ticks << CW_COST_SHIFT. One that was not measured is 0. */
struct cw_costs {
	uint32_t call;	 /* under `function` */
	uint32_t hidden; /* of adding a CW_VALUE_HIDDEN */
	struct cw_path_cost {
		uint32_t inside; /* between the times of the entry and the exit */
		uint32_t whole;
	} paths[CW_PATHS];
};

/* A rate that the clock had before its present one. */
struct cw_rate {
	uint64_t hz; /* 0 if it is not known */
	uint64_t until;
	uint64_t records; /* that the first ring had by then */
};

/*
 * One function's profile on one ring. Times are ticks, without the tracer's own. They are signed,
 * since rounding may take more from a tiny call than it seemed to last.
 */
struct cw_tally {
	uint32_t site; /* as a call's `what`; 0 in a free tally */
	uint32_t untimed;
	uint64_t timed;
	int64_t self;
	int64_t shortest;
	int64_t longest;
	int64_t total;
	uint64_t overhead; /* what was taken out of `total`, and for each timed call, around it */
	int64_t nested;	   /* in timed calls inside another of this function, so not in `total` */
	int64_t open;	   /* the part of `total` that is from untimed calls */
	struct cw_absence absence;
};

/* Its own time, unless a call of it stayed open, as a thread's outer loop or its idling does. */
static inline int64_t cw_tally_busy_ticks(struct cw_tally tally)
{
	return tally.timed ? tally.self : 0;
}

static inline void cw_tally_add(struct cw_tally *sum, const struct cw_tally *part)
{
	if (part->timed && (!sum->timed || part->shortest < sum->shortest))
		sum->shortest = part->shortest;
	if (part->timed && (!sum->timed || part->longest > sum->longest))
		sum->longest = part->longest;
	sum->untimed += part->untimed;
	sum->timed += part->timed;
	sum->overhead += part->overhead;
	sum->absence.interrupted += part->absence.interrupted;
	sum->absence.switched_out += part->absence.switched_out;
	/* These wrap as the others do, whatever a damaged dump holds. */
	(void)__builtin_add_overflow(sum->self, part->self, &sum->self);
	(void)__builtin_add_overflow(sum->total, part->total, &sum->total);
	(void)__builtin_add_overflow(sum->nested, part->nested, &sum->nested);
	(void)__builtin_add_overflow(sum->open, part->open, &sum->open);
}

enum cw_peak_kind {
	CW_PEAK_IRQSOFF,
	CW_PEAK_WAKEUP,
	CW_PEAK_STACK,
	CW_PEAK_KINDS,
};

/*
 * One step in a peak's story. In a chain of calls, it is the low half of a return address, and
 * where that function's frame lies. In a wait, it is a thread, and the ticks for which that ran.
 */
struct cw_link {
	uint32_t what;
	uint32_t times; /* in a row */
	uint64_t amount;
};

/* The flags of a chain. */
#define CW_CHAIN_IS_CUT	     1
#define CW_CHAIN_HAS_RECORDS 2 /* a frame is given by its record, and not by its caller's sp */

/* The worst case that one CPU or thread has seen. It has the same widths on every target. */
struct cw_peak {
	uint64_t size;	/* ticks without the tracer's own, or bytes */
	uint64_t whole; /* ticks as they were measured, or the size of the stack if that is known */
	uint64_t own;	/* the ticks of the longest stretch that was the tracer's */
	uint64_t end;	/* the number after the last of its records, or the top of the stack */
	uint32_t cpu;
	uint32_t thread; /* that ran at its end; 0 for a stack that only interrupts use */
	uint32_t cause;	 /* the thread that began it, or 0 for an interrupt */
	uint32_t records;
	struct cw_chain_head {
		uint32_t links;
		uint32_t flags;
	} chains[2]; /* `irqsoff` has one for each end */
	char name[CW_NAME_SIZE];
};

#define CW_MAX_PROBES	   64
#define CW_PROBE_TEXT_SIZE 144

/* What a dump tells of one probe. It has the same widths on every target. */
struct cw_probe_total {
	uint64_t hits;
	uint64_t number;	       /* from 1; 0 in a free one */
	char text[CW_PROBE_TEXT_SIZE]; /* its place and its variables, between single blanks */
};

/* A record starts with the number (ticks before the previous record << CW_CODE_BITS) | code. */
#define CW_CODE_BITS 3

enum cw_code {
	CW_CODE_EXIT,		 /* site */
	CW_CODE_EXIT_RECENT,	 /* index */
	CW_CODE_ENTRY,		 /* site, caller */
	CW_CODE_ENTRY_PAIRED,	 /* caller */
	CW_CODE_ENTRY_PREDICTED, /* nothing */
	CW_CODE_CALL,		 /* site, caller */
	CW_CODE_CALL_RECENT,	 /* index */
	CW_CODE_NOTE,		 /* what >> 2, detail */
};

enum cw_text_record_type {
	CW_TEXT_COMMIT,	  /* the records up to the next commit took effect at time `address` */
	CW_TEXT_BASELINE, /* `after` was there when the log started */
	CW_TEXT_CHANGE,
	CW_TEXT_ADDED,	 /* `after` bytes of code appeared; CW_TEXT_CONTENT records follow */
	CW_TEXT_CONTENT, /* `after` is part of that code */
	CW_TEXT_REMOVED, /* `after` bytes of code went away */
};

struct cw_text_record {
	uint64_t address;
	uint64_t before; /* bytes, little-endian */
	uint64_t after;
	uint32_t type;
	uint32_t size;
};

CW_END_DECLS

#endif
