/* editor.h: a command line with editing, history, and completion of commands and functions. */
#ifndef CALLWAKE_EDITOR_H
#define CALLWAKE_EDITOR_H

#include <callwake/base.h>

CW_BEGIN_DECLS

struct cw_editor {
	const char *prompt;
	char *line;
	size_t line_size;
	char *history; /* may be NULL */
	size_t history_size;
	const char *const *more_commands; /* to complete, up to a NULL; may be NULL */

	/* The library's. Leave them zero. */
	size_t length;
	size_t cursor;
	size_t history_used;
	size_t recalled; /* how far back in the history the line is from */
	cw_bool overflowed;
	cw_bool after_return;
	unsigned char escape;
	unsigned char parameter;
};

/* Call before each line. Both write through port.write(), from a thread. */
void cw_editor_prompt(struct cw_editor *editor);

/* Takes one typed character. Returns the line once it is entered: "" if it was refused. */
const char *cw_editor_type(struct cw_editor *editor, char c);

/* Whether the line's first word is a command of the library. */
cw_bool cw_is_command(const char *line);

CW_END_DECLS

#endif
