/* escape.h: keeps a user's text from meaning anything to whatever reads it. */
#ifndef ESCAPE_H
#define ESCAPE_H

#include <stdio.h>

/* Replaces, in place, each byte that is no UTF-8 or part of a C1 control with '?'. */
char *mend_utf8(char *text);

void put_terminal_text(FILE *out, const char *text);
void put_json_string(FILE *out, const char *text);
void put_csv_field(FILE *out, const char *text);

/* Writes control characters and `special` ones as \xNN. */
void put_escaped(FILE *out, const char *text, const char *special);

#endif
