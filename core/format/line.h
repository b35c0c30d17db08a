/* line.h: the lines of `show`, in ftrace's layout. The host tool links line.c too. */
#ifndef CW_FORMAT_LINE_H
#define CW_FORMAT_LINE_H

#include <callwake/format.h>

#define CW_NO_DURATION UINT64_MAX

/* Their order means nothing. */
enum cw_line_kind {
	CW_LINE_CALL,	  /* f <-caller */
	CW_LINE_OPEN,	  /* f() { */
	CW_LINE_LEAF,	  /* f(); */
	CW_LINE_CLOSE,	  /* } */
	CW_LINE_ORPHAN,	  /* a return whose entry is not in the trace */
	CW_LINE_UNWOUND,  /* a call left without returning */
	CW_LINE_UNHOOKED, /* a call whose return was not hooked */
	CW_LINE_IRQ_ENTER,
	CW_LINE_IRQ_EXIT,
	CW_LINE_SWITCH,
	CW_LINE_STOP,
	CW_LINE_START,
	CW_LINE_STACK, /* `number` is an enum cw_stack_note */
	CW_LINE_MARK,  /* `number` is an enum cw_mark_kind */
	CW_LINE_TRIGGER,
	CW_LINE_CRASH,
	CW_LINE_WAKE,	    /* `name` and `number` are those of the woken thread */
	CW_LINE_BLOCK,	    /* `other` names the object */
	CW_LINE_PEAK,	    /* `number` is an enum cw_peak_kind */
	CW_LINE_PROBE,	    /* `other` is its place */
	CW_LINE_OVERRUN,    /* a stream fell behind */
	CW_LINE_UNFINISHED, /* a call whose return is not in the trace */
	CW_LINE_HOLE,	    /* records that the dump lacks */
	CW_LINE_STEP,	    /* the clock stepped back */
	CW_LINE_NONE,	    /* an extra whose record is gone, or a note of a later version */
};

/* A record's extras: the values and the text that the notes after it carry. */
struct cw_extras {
	uint32_t present; /* a bit for each value */
	bool has_high;
	uint32_t high;
	size_t length;
	uint64_t values[CW_VALUES];
	char text[CW_MAX_TEXT + 1];
};

static inline void cw_extras_clear(struct cw_extras *extras)
{
	extras->present = 0;
	extras->has_high = false;
	extras->length = 0;
	extras->text[0] = '\0';
}

static inline bool cw_extras_have(const struct cw_extras *extras, unsigned which)
{
	return extras->present >> which & 1;
}

/* 0 if it is not there. */
static inline uint64_t cw_extra(const struct cw_extras *extras, enum cw_value which)
{
	return cw_extras_have(extras, which) ? extras->values[which] : 0;
}

void cw_extras_add(struct cw_extras *extras, const struct cw_slot *slot);

/* Prints a value as a number: in hexadecimal if it may be an address, and otherwise in decimal. */
size_t cw_format_value(char *buffer, size_t size, enum cw_type type, uint64_t bits);

/* The site word of an event, or of a trigger. */
static inline uint32_t cw_slot_site(const struct cw_slot *slot)
{
	return (cw_slot_kind(slot) == CW_KIND_NOTE ? slot->detail : slot->what) & ~CW_KIND_MASK;
}

struct cw_line {
	enum cw_line_kind kind;
	bool graph; /* which of the two layouts */
	unsigned cpu;
	const char *thread;
	uint32_t thread_id;
	uint64_t time;	   /* both in ticks */
	uint64_t duration; /* may be CW_NO_DURATION */
	unsigned depth;
	const char *name;  /* the function, or the next thread */
	const char *other; /* the caller */
	uint32_t number;   /* the interrupt, the trigger, or the next thread's id */
	const struct cw_extras *extras;
	uint64_t clock_hz;
	const char *arguments; /* these two as text, or "" */
	const char *result;
};

/* Not for CW_LINE_NONE. Both return the length; the second gives only the last column. */
size_t cw_format_line(char *buffer, size_t size, const struct cw_line *line);
size_t cw_format_event(char *buffer, size_t size, const struct cw_line *line);

/* The headings of the two layouts. */
#define CW_FUNCTION_COLUMNS  "#           TASK-PID     CPU#   TIMESTAMP  FUNCTION"
#define CW_FUNCTION_POINTERS "#              | |         |       |         |"
#define CW_GRAPH_COLUMNS     "# CPU  TASK/PID         DURATION                  FUNCTION CALLS"
#define CW_GRAPH_POINTERS    "# |     |    |           |   |                     |   |   |   |"

/* Pairing may yet turn CW_LINE_OPEN into CW_LINE_LEAF, and CW_LINE_CLOSE into CW_LINE_ORPHAN. */
enum cw_line_kind cw_line_kind_of(const struct cw_slot *slot);

/* In an NMI's ring these only say which thread it interrupted, and are not shown. */
static inline bool cw_line_is_bookkeeping(enum cw_line_kind kind)
{
	return kind == CW_LINE_SWITCH || kind == CW_LINE_START || kind == CW_LINE_STOP;
}

static inline bool cw_line_names_thread(enum cw_line_kind kind)
{
	return kind == CW_LINE_SWITCH || kind == CW_LINE_WAKE;
}

static inline bool cw_line_is_stop(enum cw_line_kind kind)
{
	return kind == CW_LINE_STOP || kind == CW_LINE_OVERRUN;
}

static inline uint64_t cw_ticks_to_ns(uint64_t ticks, uint64_t hz)
{
	return ticks / hz * 1000000000 + ticks % hz * 1000000000 / hz;
}

#endif
