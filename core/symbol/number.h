/* number.h: chooses sites in a library that has no names. Under the command lock. */
#ifndef CW_SYMBOL_NUMBER_H
#define CW_SYMBOL_NUMBER_H

#include "site/selection.h"

/* Takes the patterns that need no names: `*` and lists such as #3,7-9, each with or without `!`. */
int cw_choose_by_number(const char *next, struct cw_selection *selection);

#endif
