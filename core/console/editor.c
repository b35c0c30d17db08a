/* editor.c: a command line. It moves the cursor by backspaces alone, so any terminal will do. */
#include <callwake/editor.h>

#include "base/print.h"
#include "base/system.h"
#include "console/complete.h"
#include "format/span.h"

#define CONTROL(letter) ((letter) & 0x1f)
#define ESCAPE		'\x1b'
#define DELETE		'\x7f'

/* How far an escape sequence has got. */
enum {
	PLAIN,
	AFTER_ESCAPE,
	IN_SEQUENCE,
};

static void put(const char *text, size_t length)
{
	if (length && cw_system.port)
		cw_write(text, length);
}

static void repeat(char c, size_t times)
{
	while (times--)
		put(&c, 1);
}

/* Of a UTF-8 character, which counts as one column. */
static bool is_continuation(char c)
{
	return (c & 0xc0) == 0x80;
}

static size_t columns(const struct cw_editor *editor, size_t from, size_t to)
{
	size_t count = 0;

	for (; from < to; from++)
		count += !is_continuation(editor->line[from]);
	return count;
}

static size_t left_of(const struct cw_editor *editor, size_t place)
{
	place -= place > 0;
	while (place && is_continuation(editor->line[place]))
		place--;
	return place;
}

static size_t right_of(const struct cw_editor *editor, size_t place)
{
	place += place < editor->length;
	while (place < editor->length && is_continuation(editor->line[place]))
		place++;
	return place;
}

/* A first byte starts with as many ones as its character has bytes. */
static bool is_in_mid_character(const struct cw_editor *editor)
{
	size_t start = left_of(editor, editor->cursor);
	size_t typed = editor->cursor - start;
	unsigned ones = typed < 4 ? 0xff80u >> typed & 0xff : 0x100;

	return typed && (editor->line[start] & 0xff & ones) == ones;
}

void cw_editor_prompt(struct cw_editor *editor)
{
	put(editor->prompt, cw_span_size(cw_span_of(editor->prompt)));
	put(editor->line, editor->length);
	repeat('\b', columns(editor, editor->cursor, editor->length));
}

static void move_to(struct cw_editor *editor, size_t place)
{
	if (place < editor->cursor)
		repeat('\b', columns(editor, place, editor->cursor));
	else
		put(editor->line + editor->cursor, place - editor->cursor);
	editor->cursor = place;
}

static void erase(struct cw_editor *editor, size_t from, size_t to)
{
	size_t tail = editor->length - to;
	size_t erased = columns(editor, from, to);

	move_to(editor, from);
	for (size_t i = 0; i < tail; i++)
		editor->line[from + i] = editor->line[to + i];
	editor->length = from + tail;
	editor->overflowed &= editor->length != 0;
	put(editor->line + from, tail);
	repeat(' ', erased);
	repeat('\b', columns(editor, from, editor->length) + erased);
}

static void insert(struct cw_editor *editor, struct cw_span text)
{
	size_t size = cw_span_size(text);
	size_t tail = editor->length - editor->cursor;
	char *place = editor->line + editor->cursor;

	if (editor->length + size >= editor->line_size) {
		editor->overflowed = true;
		return;
	}
	for (size_t i = tail; i > 0; i--)
		place[size + i - 1] = place[i - 1];
	for (size_t i = 0; i < size; i++)
		place[i] = text.start[i];
	editor->length += size;
	editor->cursor += size;
	put(place, size);
	if (is_in_mid_character(editor))
		return;
	put(place + size, tail);
	repeat('\b', columns(editor, editor->cursor, editor->length));
}

static size_t word_start(const struct cw_editor *editor, size_t place)
{
	while (place && editor->line[place - 1] == ' ')
		place--;
	while (place && editor->line[place - 1] != ' ')
		place--;
	return place;
}

/* The history is a row of strings, oldest first. NULL beyond it. */
static const char *history_at(const struct cw_editor *editor, size_t back)
{
	size_t start = editor->history_used;

	for (; back && start; back--) {
		for (start--; start && editor->history[start - 1];)
			start--;
	}
	return back ? NULL : editor->history + start;
}

static void recall(struct cw_editor *editor, size_t back)
{
	const char *line = back ? history_at(editor, back) : "";

	if (!line)
		return;
	editor->recalled = back;
	erase(editor, 0, editor->length);
	insert(editor, cw_span_of(line));
}

static void remember(struct cw_editor *editor)
{
	size_t size = editor->length + 1;
	size_t dropped = 0;

	if (!editor->length || size > editor->history_size ||
	    cw_span_is(cw_span_of(history_at(editor, 1)), editor->line))
		return;
	while (editor->history_used - dropped + size > editor->history_size)
		dropped += cw_span_size(cw_span_of(editor->history + dropped)) + 1;
	editor->history_used -= dropped;
	for (size_t i = 0; i < editor->history_used; i++)
		editor->history[i] = editor->history[dropped + i];
	for (size_t i = 0; i < size; i++)
		editor->history[editor->history_used++] = editor->line[i];
}

static void complete(struct cw_editor *editor)
{
	struct cw_span typed = { editor->line, editor->line + editor->cursor };
	struct cw_completion found;

	cw_complete(&found, typed, editor->more_commands, false);
	if (found.count == 1 || cw_span_size(found.common)) {
		insert(editor, found.common);
		if (found.count == 1)
			insert(editor, cw_span_of(" "));
	} else if (found.count) {
		put("\n", 1);
		cw_complete(&found, typed, editor->more_commands, true);
		cw_editor_prompt(editor);
	}
}

static const char *enter(struct cw_editor *editor)
{
	put("\n", 1);
	if (editor->overflowed) {
		size_t shown = editor->length < 60 ? editor->length : 60;

		cw_print_line("error: a line holds at most %zu characters", editor->line_size - 1);
		cw_print_line("  ...%.*s", (int)shown, editor->line + editor->length - shown);
		cw_print_line("     %*s^", (int)shown, "");
		editor->length = 0;
	}
	editor->line[editor->length] = '\0';
	remember(editor);
	editor->length = 0;
	editor->cursor = 0;
	editor->recalled = 0;
	editor->overflowed = false;
	return editor->line;
}

/* Turns a sequence into the control key that does the same; 0 before its end, or if none. */
static char translate_sequence(struct cw_editor *editor, char c)
{
	static const char letters[] = "ABCDHF";
	static const char keys[] = "PNFBAE";
	static const char numbered_keys[] = "@A@DE@@AE@";
	const char *letter = cw_span_find(cw_span_of(letters), c);

	/* A stray escape must not swallow the start of a sequence, or a control key. */
	if ((unsigned char)c < ' ') {
		editor->escape = PLAIN;
		return c;
	}
	if (editor->escape == AFTER_ESCAPE) {
		editor->escape = c == '[' || c == 'O' ? IN_SEQUENCE : PLAIN;
		editor->parameter = 0;
		return 0;
	}
	if (c >= '0' && c <= '?') {
		editor->parameter = editor->parameter || c > '9' ? 9 : (unsigned char)(c - '0');
		return 0;
	}
	editor->escape = PLAIN;
	if (c == '~')
		return CONTROL(numbered_keys[editor->parameter]);
	return *letter ? CONTROL(keys[letter - letters]) : 0;
}

static void obey(struct cw_editor *editor, char key)
{
	size_t cursor = editor->cursor;
	size_t left = left_of(editor, cursor);
	size_t right = right_of(editor, cursor);

	switch (key) {
	case CONTROL('A'):
		return move_to(editor, 0);
	case CONTROL('E'):
		return move_to(editor, editor->length);
	case CONTROL('B'):
		return move_to(editor, left);
	case CONTROL('F'):
		return move_to(editor, right);
	case CONTROL('H'):
	case DELETE:
		return erase(editor, left, cursor);
	case CONTROL('D'):
		return erase(editor, cursor, right);
	case CONTROL('W'):
		return erase(editor, word_start(editor, cursor), cursor);
	case CONTROL('U'):
		return erase(editor, 0, cursor);
	case CONTROL('K'):
		return erase(editor, cursor, editor->length);
	case CONTROL('C'):
		return recall(editor, 0);
	case CONTROL('P'):
		return recall(editor, editor->recalled + 1);
	case CONTROL('N'):
		return editor->recalled ? recall(editor, editor->recalled - 1) : (void)0;
	case '\t':
		return complete(editor);
	case ESCAPE:
		editor->escape = AFTER_ESCAPE;
		return;
	default:
		if ((unsigned char)key >= ' ')
			insert(editor, (struct cw_span){ &key, &key + 1 });
	}
}

/* Terminals end a line with CR, pipes with LF, and some programs with both. */
const char *cw_editor_type(struct cw_editor *editor, char c)
{
	bool is_second_half = c == '\n' && editor->after_return;

	editor->after_return = c == '\r';
	if (is_second_half)
		return NULL;
	if (c == '\r' || c == '\n') {
		editor->escape = PLAIN;
		return enter(editor);
	}
	obey(editor, editor->escape == PLAIN ? c : translate_sequence(editor, c));
	return NULL;
}
