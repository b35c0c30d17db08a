/* sort.h: sorts the linker's tables in place. */
#ifndef CW_BASE_SORT_H
#define CW_BASE_SORT_H

#include <callwake/base.h>

/* Sorts elements of `words` words each by their first. */
void cw_sort(uintptr_t *elements, size_t count, size_t words);

#endif
