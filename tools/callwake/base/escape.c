/* escape.c: see escape.h. */
#include <stdio.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/escape.h"

static bool is_control(char c)
{
	return (unsigned char)c < ' ' || c == '\x7f';
}

/* The length of the character there, or 0 if it is malformed or a C1 control. */
static size_t character_size(const unsigned char *text)
{
	static const uint32_t lowest[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t size = *text < 0x80 ? 1 : (size_t)__builtin_clz(~((unsigned)*text << 24));
	uint32_t code;

	if (*text < 0x80)
		return 1;
	if (size < 2 || size > 4)
		return 0;
	code = *text & 0x7fu >> size;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fu);
	}
	return code < lowest[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0
											   : size;
}

char *mend_utf8(char *text)
{
	for (char *next = text; *next;) {
		size_t size = character_size((unsigned char *)next);

		if (!size)
			*next = '?';
		next += size ?: 1;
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
