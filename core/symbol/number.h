/* number.h: chooses sites in a library that has no names. */
#ifndef CW_SYMBOL_NUMBER_H
#define CW_SYMBOL_NUMBER_H

#include <callwake/base.h>

/*
 * Takes the patterns that need no names: `*` and lists such as #3,7-9, each with or without `!`.
 * Returns 1 if they choose the site with that number, 0 if not, or an error that holds for all.
 */
int cw_numbers_choose(const char *patterns, size_t site);

#endif
