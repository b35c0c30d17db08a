/* escape.c: quotes a user's text for terminals, JSON and CSV. */
#include <glib.h>
#include <stdio.h>
#include <stdbool.h>
#include <string.h>

#include "base/escape.h"

static bool is_control(char c)
{
	return (unsigned char)c < ' ' || c == '\x7f';
}

char *mend_utf8(char *text)
{
	for (const char *rest = text; !g_utf8_validate(rest, -1, &rest);)
		text[rest - text] = '?';

	/* The C1 controls are U+0080 to U+009F. Some terminals obey them. */
	for (char *next = text; (next = strchr(next, '\xc2')); next += 2) {
		if ((unsigned char)next[1] < 0xa0)
			memset(next, '?', 2);
	}
	return text;
}

void put_terminal_text(FILE *out, const char *text)
{
	for (; *text; text++)
		putc_unlocked(is_control(*text) ? '?' : *text, out);
}

void put_json_string(FILE *out, const char *text)
{
	putc('"', out);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fprintf(out, "\\%c", *text);
		else if (is_control(*text))
			fprintf(out, "\\u%04x", (unsigned)*text);
		else
			putc(*text, out);
	}
	putc('"', out);
}

/* A spreadsheet takes a field that starts with one of these for a formula, even in quotes. */
void put_csv_field(FILE *out, const char *text)
{
	const char *first = text + strspn(text, " ");

	fputs(*first && strchr("=+-@", *first) ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', out);
		putc(is_control(*text) ? '?' : *text, out);
	}
	putc('"', out);
}

void put_escaped(FILE *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (is_control(*text) || strchr(special, *text))
			fprintf(out, "\\x%02x", (unsigned char)*text);
		else
			putc_unlocked(*text, out);
	}
}
