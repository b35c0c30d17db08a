/* replace.h: replaces a function, or fakes its result. Under the command lock. */
#ifndef CW_SYMBOL_REPLACE_H
#define CW_SYMBOL_REPLACE_H

#include <callwake/base.h>

/* Without a replacement, the nth call returns `result`; every call if `nth` is 0. */
int cw_replace_function(uintptr_t function, uintptr_t replacement, intptr_t result, uint64_t nth);
int cw_restore_function(uintptr_t function);

#endif
