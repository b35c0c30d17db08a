/* line.c: the lines of `show`, in ftrace's layout. */
#include "format/line.h"
#include "format/printf.h"

#define TASK_WIDTH  14
#define MAX_INDENT  60
#define LARGE_VALUE 0x100000

const char *const *cw_line_heading(bool graph)
{
	static const char *const function_heading[] = {
		"#           TASK-PID     CPU#   TIMESTAMP  FUNCTION",
		"#              | |         |       |         |",
		NULL,
	};
	static const char *const graph_heading[] = {
		"# CPU  TASK/PID         DURATION                  FUNCTION CALLS",
		"# |     |    |           |   |                     |   |   |   |",
		NULL,
	};

	return graph ? graph_heading : function_heading;
}

enum cw_line_kind cw_line_kind_of(const struct cw_slot *slot)
{
	static const uint8_t of_kind[] = {
		[CW_KIND_CALL] = CW_LINE_CALL,
		[CW_KIND_ENTRY] = CW_LINE_OPEN,
		[CW_KIND_EXIT] = CW_LINE_CLOSE,
	};
	static const uint8_t of_note[] = {
		[CW_NOTE_UNHOOKED] = CW_LINE_UNHOOKED, [CW_NOTE_UNWOUND] = CW_LINE_UNWOUND,
		[CW_NOTE_SWITCH] = CW_LINE_SWITCH,     [CW_NOTE_IRQ_ENTER] = CW_LINE_IRQ_ENTER,
		[CW_NOTE_IRQ_EXIT] = CW_LINE_IRQ_EXIT, [CW_NOTE_STOP] = CW_LINE_STOP,
		[CW_NOTE_START] = CW_LINE_START,       [CW_NOTE_STACK] = CW_LINE_STACK,
		[CW_NOTE_LATE_EXIT] = CW_LINE_CLOSE,   [CW_NOTE_MARK] = CW_LINE_MARK,
		[CW_NOTE_TRIGGER] = CW_LINE_TRIGGER,   [CW_NOTE_CRASH] = CW_LINE_CRASH,
	};

	if (cw_slot_kind(slot) != CW_KIND_NOTE)
		return of_kind[cw_slot_kind(slot)];
	if (cw_note_type(slot) == CW_NOTE_STOP && slot->detail)
		return CW_LINE_OVERRUN;
	return cw_note_type(slot) < sizeof(of_note) ? of_note[cw_note_type(slot)] : CW_LINE_NONE;
}

void cw_extras_add(struct cw_extras *extras, const struct cw_slot *slot)
{
	uint64_t bytes = (uint64_t)slot->detail << 24 | cw_note_value(slot);
	uint32_t which = cw_note_value(slot);

	if (cw_note_type(slot) == CW_NOTE_TEXT) {
		for (; (uint8_t)bytes && extras->length < CW_MAX_TEXT; bytes >>= 8)
			extras->text[extras->length++] = (char)bytes;
		extras->text[extras->length] = '\0';
	} else if (cw_note_type(slot) == CW_NOTE_VALUE && which < CW_VALUES) {
		extras->present |= 1u << which;
		extras->values[which] = extras->has_high
						? (uint64_t)extras->high << 32 | slot->detail
						: (uint64_t)(int32_t)slot->detail;
	}
	extras->has_high = cw_note_type(slot) == CW_NOTE_HIGH;
	extras->high = slot->detail;
}

size_t cw_format_value(char *buffer, size_t size, enum cw_type type, uint64_t bits)
{
	int64_t value = cw_value_as(type, bits);
	bool may_be_an_address = type == CW_TYPE_UNKNOWN || type == CW_TYPE_64;

	if (may_be_an_address && (value >= LARGE_VALUE || value <= -LARGE_VALUE))
		return cw_format(buffer, size, "0x%lx", bits);
	return cw_format(buffer, size, "%ld", value);
}

/* One mark for each power of ten, from over 10 us to over a second. */
static char delay_mark(uint64_t ns)
{
	const char *mark = " +!#*@$";

	for (uint64_t limit = 10000; ns > limit && mark[1]; limit *= 10)
		mark++;
	return *mark;
}

static size_t format_graph_prefix(char *buffer, size_t size, const struct cw_line *line)
{
	char task[CW_NAME_SIZE + 12];
	char duration[32] = "";
	size_t length = cw_format(task, sizeof(task), "%.9s-%u", line->thread, line->thread_id);
	int spare = length < TASK_WIDTH ? TASK_WIDTH - (int)length : 0;
	uint64_t ns = line->duration_ns;

	if (ns != CW_NO_DURATION)
		cw_format(duration, sizeof(duration), "%c %lu.%03lu us", delay_mark(ns), ns / 1000,
			  ns % 1000);
	else if (line->kind == CW_LINE_IRQ_ENTER || line->kind == CW_LINE_IRQ_EXIT)
		cw_format(duration, sizeof(duration), "  %s",
			  line->kind == CW_LINE_IRQ_ENTER ? "==========>" : "<==========");

	return cw_format(buffer, size, "%2u) %*s%s%*s | %-13s |  %*s", line->cpu, spare / 2, "",
			 task, spare - spare / 2, "", duration,
			 2 * (int)(line->depth < MAX_INDENT ? line->depth : MAX_INDENT), "");
}

static size_t format_function_prefix(char *buffer, size_t size, const struct cw_line *line)
{
	return cw_format(buffer, size, "%16s-%-7u [%03u] %5lu.%06lu: ", line->thread,
			 line->thread_id, line->cpu, line->time_ns / 1000000000,
			 line->time_ns % 1000000000 / 1000);
}

static const char *stack_text(const struct cw_line *line)
{
	if (line->number == CW_STACK_MAY_MISS_A_CALLER)
		return "(a caller may be missing after the interrupt)";
	return line->number == CW_STACK_CUT_SHORT ? "(cut short)" : line->other;
}

static void format_mark(char *buffer, size_t size, const struct cw_line *line)
{
	static const char *const kinds[] = { "mark", "begin", "end", "counter" };
	const struct cw_extras *extras = line->extras;

	cw_format(buffer, size,
		  cw_extras_have(extras, CW_VALUE_USER) ? "/* %s: %s = %ld */" : "/* %s: %s */",
		  kinds[line->number % 4], extras->text, (int64_t)cw_extra(extras, CW_VALUE_USER));
}

static void format_trigger(char *buffer, size_t size, const struct cw_line *line)
{
	uint64_t ns = cw_ticks_to_ns(cw_extra(line->extras, CW_VALUE_ELAPSED), line->clock_hz);

	if (cw_extras_have(line->extras, CW_VALUE_ELAPSED))
		cw_format(buffer, size, "/* trigger %u: %s took %lu.%03lu us */", line->number,
			  line->name, ns / 1000, ns % 1000);
	else if (*line->result)
		cw_format(buffer, size, "/* trigger %u: %s returned %s */", line->number,
			  line->name, line->result);
	else
		cw_format(buffer, size, "/* trigger %u: %s(%s) */", line->number, line->name,
			  line->arguments);
}

void cw_format_event(char *buffer, size_t size, const struct cw_line *line)
{
	bool has_result = *line->result;

	switch (line->kind) {
	case CW_LINE_CALL:
		cw_format(buffer, size, "%s <-%s", line->name, line->other);
		break;
	case CW_LINE_OPEN:
		cw_format(buffer, size, "%s(%s) {", line->name, line->arguments);
		break;
	case CW_LINE_LEAF:
		cw_format(buffer, size, has_result ? "%s(%s); /* = %s */" : "%s(%s);", line->name,
			  line->arguments, line->result);
		break;
	case CW_LINE_CLOSE:
		cw_format(buffer, size, has_result ? "} /* %s = %s */" : "}", line->name,
			  line->result);
		break;
	case CW_LINE_ORPHAN:
		cw_format(buffer, size, has_result ? "} /* %s = %s */" : "} /* %s */", line->name,
			  line->result);
		break;
	case CW_LINE_UNWOUND:
		cw_format(buffer, size, "} /* %s: left without returning */", line->name);
		break;
	case CW_LINE_UNHOOKED:
		cw_format(buffer, size, "%s(); /* not timed: the shadow stack is full */",
			  line->name);
		break;
	case CW_LINE_IRQ_ENTER:
		cw_format(buffer, size, "/* irq %u */", line->number);
		break;
	case CW_LINE_IRQ_EXIT:
		cw_format(buffer, size, "/* end of irq %u */", line->number);
		break;
	case CW_LINE_SWITCH:
		cw_format(buffer, size, "/* switch: %s-%u => %s-%u */", line->thread,
			  line->thread_id, line->name, line->number);
		break;
	case CW_LINE_STOP:
		cw_format(buffer, size, "/* recording stops */");
		break;
	case CW_LINE_START:
		cw_format(buffer, size, "/* recording starts */");
		break;
	case CW_LINE_STACK:
		cw_format(buffer, size, " => %s", stack_text(line));
		break;
	case CW_LINE_MARK:
		format_mark(buffer, size, line);
		break;
	case CW_LINE_TRIGGER:
		format_trigger(buffer, size, line);
		break;
	case CW_LINE_CRASH:
		cw_format(buffer, size, "/* crash in %s: %s */", line->name, line->extras->text);
		break;
	case CW_LINE_OVERRUN:
		cw_format(buffer, size, "/* the stream fell behind: events are lost */");
		break;
	case CW_LINE_UNFINISHED:
		cw_format(buffer, size, "/* %s: its return is not in the trace */", line->name);
		break;
	case CW_LINE_HOLE:
		cw_format(buffer, size, "/* records are missing here */");
		break;
	case CW_LINE_NONE:
		*buffer = '\0';
		break;
	}
}

void cw_format_line(char *buffer, size_t size, const struct cw_line *line)
{
	size_t length = 0;

	if (line->kind != CW_LINE_STACK && line->graph)
		length = format_graph_prefix(buffer, size, line);
	else if (line->kind != CW_LINE_STACK)
		length = format_function_prefix(buffer, size, line);
	cw_format_event(buffer + length, size - length, line);
}
