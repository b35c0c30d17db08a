/* line.c: the lines of `show`, in ftrace's layout. */
#include <callwake/config.h>

#include "format/line.h"
#include "format/printf.h"

#define TASK_WIDTH    14
#define MAX_INDENT    60
#define LARGE_VALUE   0x100000
#define DURATION_SIZE 32

enum cw_line_kind cw_line_kind_of(const struct cw_slot *slot)
{
	static const uint8_t of_kind[] = {
		[CW_KIND_CALL] = CW_LINE_CALL,
		[CW_KIND_ENTRY] = CW_LINE_OPEN,
		[CW_KIND_EXIT] = CW_LINE_CLOSE,
	};
	static const uint8_t of_note[] = {
		[CW_NOTE_UNHOOKED] = CW_LINE_UNHOOKED,
		[CW_NOTE_UNWOUND] = CW_LINE_UNWOUND,
		[CW_NOTE_SWITCH] = CW_LINE_SWITCH,
		[CW_NOTE_IRQ_ENTER] = CW_LINE_IRQ_ENTER,
		[CW_NOTE_IRQ_EXIT] = CW_LINE_IRQ_EXIT,
		[CW_NOTE_STOP] = CW_LINE_STOP,
		[CW_NOTE_START] = CW_LINE_START,
		[CW_NOTE_STACK] = CW_LINE_STACK,
		[CW_NOTE_LATE_EXIT] = CW_LINE_CLOSE,
		[CW_NOTE_MARK] = CW_LINE_MARK,
		[CW_NOTE_TRIGGER] = CW_LINE_TRIGGER,
		[CW_NOTE_CRASH] = CW_LINE_CRASH,
		[CW_NOTE_HIGH... CW_NOTE_SPOILT] = CW_LINE_NONE,
		[CW_NOTE_WAKE] = CW_LINE_WAKE,
		[CW_NOTE_BLOCK] = CW_LINE_BLOCK,
		[CW_NOTE_PEAK] = CW_LINE_PEAK,
		[CW_NOTE_PROBE] = CW_LINE_PROBE,
	};

	if (cw_slot_kind(slot) != CW_KIND_NOTE)
		return of_kind[cw_slot_kind(slot)];
	if (CW_STREAM && cw_note_type(slot) == CW_NOTE_STOP && slot->detail)
		return CW_LINE_OVERRUN;
	return cw_note_type(slot) < sizeof(of_note) ? of_note[cw_note_type(slot)] : CW_LINE_NONE;
}

/* Whether the next value is the next register of the same kind. */
static bool can_repeat(uint32_t value)
{
	return value < CW_MAX_ARGUMENTS - 1 || (value >= CW_VALUE_FLOAT && value < CW_VALUES - 1);
}

void cw_extras_add(struct cw_extras *extras, const struct cw_slot *slot)
{
	enum cw_note type = cw_note_type(slot);
	uint32_t value = cw_note_value(slot);
	uint32_t detail = slot->detail;

	if (type == CW_NOTE_TEXT) {
		for (uint64_t bytes = (uint64_t)detail << 24 | value;
		     (uint8_t)bytes && extras->length < CW_MAX_TEXT; bytes >>= 8)
			extras->text[extras->length++] = (char)bytes;
		extras->text[extras->length] = '\0';
	} else if (type == CW_NOTE_WORD && value < CW_VALUES) {
		while (can_repeat(value) && cw_extras_have(extras, value))
			value++;
		extras->present |= 1u << value;
		extras->values[value] = slot->time;
	} else if (__STDC_HOSTED__ && type == CW_NOTE_VALUE && value < CW_VALUES) {
		extras->present |= 1u << value;
		extras->values[value] = extras->has_high ? (uint64_t)extras->high << 32 | detail
							 : (uint64_t)(int32_t)detail;
	}
	extras->has_high = type == CW_NOTE_HIGH;
	extras->high = detail;
}

size_t cw_format_value(char *buffer, size_t size, enum cw_type type, uint64_t bits)
{
	int64_t value = cw_value_as(type, bits);
	bool may_be_an_address = type == CW_TYPE_UNKNOWN || type == CW_TYPE_64;

	if (may_be_an_address && (value >= LARGE_VALUE || value <= -LARGE_VALUE))
		return cw_format(buffer, size, "0x%" CW_PRIx64, bits);
	return cw_format(buffer, size, "%" CW_PRId64, value);
}

/* As "! 123.456 us". The mark rises with each power of ten, from over 10 us to over a second. */
static void format_duration(char text[DURATION_SIZE], uint64_t ticks, uint64_t hz)
{
	uint64_t ns = cw_ticks_to_ns(ticks, hz);
	const char *mark = " +!#*@$";

	for (uint64_t limit = 10000; ns > limit && mark[1]; limit *= 10)
		mark++;
	cw_format(text, DURATION_SIZE, "%c %" CW_PRIu64 ".%03u us", *mark, ns / 1000,
		  (unsigned)(ns % 1000));
}

static size_t format_graph_prefix(char *buffer, size_t size, const struct cw_line *line)
{
	char task[CW_NAME_SIZE + 12];
	char duration[DURATION_SIZE];
	const char *middle = "";
	size_t length =
		cw_format(task, sizeof(task), "%.9s-%u", line->thread, (unsigned)line->thread_id);
	int margin = length < TASK_WIDTH ? (TASK_WIDTH - (int)length) / 2 : 0;

	if (line->duration != CW_NO_DURATION) {
		format_duration(duration, line->duration, line->clock_hz);
		middle = duration;
	} else if (line->kind == CW_LINE_IRQ_ENTER) {
		middle = "  ==========>";
	} else if (line->kind == CW_LINE_IRQ_EXIT) {
		middle = "  <==========";
	}
	return cw_format(buffer, size, "%2u) %*s%-*s | %-13s |  %*s", line->cpu, margin, "",
			 TASK_WIDTH - margin, task, middle,
			 2 * (int)(line->depth < MAX_INDENT ? line->depth : MAX_INDENT), "");
}

static size_t format_function_prefix(char *buffer, size_t size, const struct cw_line *line)
{
	uint64_t us = cw_ticks_to_ns(line->time, line->clock_hz) / 1000;

	return cw_format(buffer, size, "%16s-%-7u [%03u] %5" CW_PRIu64 ".%06u: ", line->thread,
			 (unsigned)line->thread_id, line->cpu, us / 1000000,
			 (unsigned)(us % 1000000));
}

static const char *stack_text(const struct cw_line *line)
{
	if (line->number == CW_STACK_MAY_MISS_A_CALLER)
		return "(a caller may be missing after the interrupt)";
	return line->number == CW_STACK_CUT_SHORT ? "(cut short)" : line->other;
}

static const char *const formats[] = {
	[CW_LINE_CALL] = "%s <-%s",
	[CW_LINE_OPEN] = "%s(%s) {",
	[CW_LINE_LEAF] = "%s(%s);",
	[CW_LINE_CLOSE] = "}",
	[CW_LINE_ORPHAN] = "} /* %s */",
	[CW_LINE_UNWOUND] = "} /* %s: left without returning */",
	[CW_LINE_UNHOOKED] = "%s(); /* not timed: the shadow stack is full */",
	[CW_LINE_IRQ_ENTER] = "/* irq %s */",
	[CW_LINE_IRQ_EXIT] = "/* end of irq %s */",
	[CW_LINE_SWITCH] = "/* switch: %s => %s-%s */",
	[CW_LINE_STOP] = "/* recording stops */",
	[CW_LINE_START] = "/* recording starts */",
	[CW_LINE_STACK] = " => %s",
	[CW_LINE_MARK] = "/* %s: %s */",
	[CW_LINE_TRIGGER] = "/* trigger %s: %s(%s) */",
	[CW_LINE_CRASH] = "/* crash in %s: %s */",
	[CW_LINE_WAKE] = "/* wakes %s-%s */",
	[CW_LINE_BLOCK] = "/* blocks on %s %s */",
	[CW_LINE_PEAK] = "/* %s: the longest so far,%s */",
	[CW_LINE_PROBE] = "/* probe %s, in %s */",
	[CW_LINE_OVERRUN] = CW_STREAM ? "/* the stream fell behind: events are lost */" : NULL,
#if __STDC_HOSTED__ /* Only the host tool finds these, so the library leaves them out. */
	[CW_LINE_UNFINISHED] = "/* %s: its return is not in the trace */",
	[CW_LINE_HOLE] = "/* records are missing here */",
	[CW_LINE_STEP] = "/* the clock stepped back */",
#endif
};

size_t cw_format_event(char *buffer, size_t size, const struct cw_line *line)
{
	static const char marks[][8] = { "mark", "begin", "end", "counter" };
	const struct cw_extras *extras = line->extras;
	char number[12];
	char scratch[DURATION_SIZE];

	/* A format need not use all three strings. */
	const char *format = formats[line->kind];
	const char *first = line->name;
	const char *second = line->arguments;
	const char *third = line->result;

	switch (line->kind) {
	case CW_LINE_CALL:
		second = line->other;
		break;
	case CW_LINE_LEAF:
		if (*line->result)
			format = "%s(%s); /* = %s */";
		break;
	case CW_LINE_CLOSE:
	case CW_LINE_ORPHAN:
		second = line->result;
		if (*line->result)
			format = "} /* %s = %s */";
		break;
	case CW_LINE_IRQ_ENTER:
	case CW_LINE_IRQ_EXIT:
		first = number;
		break;
	case CW_LINE_SWITCH:
		cw_format(scratch, sizeof(scratch), "%s-%u", line->thread,
			  (unsigned)line->thread_id);
		first = scratch;
		second = line->name;
		third = number;
		break;
	case CW_LINE_STACK:
		first = stack_text(line);
		break;
	case CW_LINE_MARK:
		first = marks[line->number % 4];
		second = extras->text;
		third = scratch;
		if (cw_extras_have(extras, CW_VALUE_USER)) {
			format = "/* %s: %s = %s */";
			cw_format(scratch, sizeof(scratch), "%" CW_PRId64,
				  (int64_t)extras->values[CW_VALUE_USER]);
		}
		break;
	case CW_LINE_TRIGGER:
		first = number;
		second = line->name;
		if (cw_extras_have(extras, CW_VALUE_ELAPSED)) {
			format = "/* trigger %s: %s took%s */";
			format_duration(scratch, extras->values[CW_VALUE_ELAPSED], line->clock_hz);
			third = scratch + 1; /* without the mark */
		} else if (cw_extras_have(extras, CW_VALUE_DEPTH)) {
			format = "/* trigger %s: %s, with %s bytes of stack in use */";
			cw_format(scratch, sizeof(scratch), "%" CW_PRIu64,
				  extras->values[CW_VALUE_DEPTH]);
			third = scratch;
		} else if (*line->result) {
			format = "/* trigger %s: %s returned %s */";
		} else {
			third = line->arguments;
		}
		break;
	case CW_LINE_CRASH:
		second = extras->text;
		break;
	case CW_LINE_WAKE:
		second = number;
		break;
	case CW_LINE_BLOCK:
		first = extras->text;
		second = line->other;
		break;
	case CW_LINE_PROBE:
		first = line->other;
		second = line->name;
		third = line->arguments;
		if (*third)
			format = "/* probe %s, in %s: %s */";
		break;
	case CW_LINE_PEAK:
		first = line->number == CW_PEAK_IRQSOFF ? "irqsoff" : "wakeup";
		format_duration(scratch, cw_extra(extras, CW_VALUE_ELAPSED), line->clock_hz);
		second = scratch + 1;
		break;
	default:
		break;
	}
	if (first == number || second == number || third == number)
		cw_format(number, sizeof(number), "%u", (unsigned)line->number);
	return cw_format(buffer, size, format, first, second, third);
}

size_t cw_format_line(char *buffer, size_t size, const struct cw_line *line)
{
	size_t length = 0;

	if (line->kind != CW_LINE_STACK && line->graph)
		length = format_graph_prefix(buffer, size, line);
	else if (line->kind != CW_LINE_STACK)
		length = format_function_prefix(buffer, size, line);
	return length + cw_format_event(buffer + length, size - length, line);
}
