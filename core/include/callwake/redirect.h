/* redirect.h: replace a function, or fake its result. A production build leaves this out. */
#ifndef CALLWAKE_REDIRECT_H
#define CALLWAKE_REDIRECT_H

#include <callwake/base.h>

CW_BEGIN_DECLS

/*
 * Keeps the optimiser from inlining or cloning a function, and from assuming what it does. Clang
 * still hands a constant result to callers in the same file, unless the function is also weak.
 */
#ifdef __clang__
#define CW_REPLACEABLE __attribute__((noinline, optnone, used))
#else
#define CW_REPLACEABLE __attribute__((noipa))
#endif

/* Sends every call of `function` to `replacement`, which must have the same type. */
#define cw_redirect(function, replacement) \
	cw_redirect_address((uintptr_t)(function), CW_LIKE(function, replacement))

/* Makes the nth call from now return `result` without running; every call if `nth` is 0. */
#define cw_fail_calls(function, result, nth) cw_fail_address((uintptr_t)(function), result, nth)

/* Undoes either. Threads may still be inside the replacement afterwards. */
#define cw_restore(function) cw_restore_address((uintptr_t)(function))

/* For a replacement: calls the function as it was. The arguments must not call it themselves. */
#define cw_call_original(function, ...)                                      \
	__extension__({                                                      \
		__attribute__((cleanup(cw_bypass_end))) uintptr_t cw_outer = \
			cw_bypass_begin((uintptr_t)(function));              \
		(function)(__VA_ARGS__);                                     \
	})

int cw_redirect_address(uintptr_t function, uintptr_t replacement);
int cw_fail_address(uintptr_t function, intptr_t result, uint64_t nth);
int cw_restore_address(uintptr_t function);
uintptr_t cw_bypass_begin(uintptr_t function);
void cw_bypass_end(const uintptr_t *outer);

CW_END_DECLS

#endif
