/* base.h: errors and attributes that every public header shares. */
#ifndef CALLWAKE_BASE_H
#define CALLWAKE_BASE_H

/* A firmware that has a `bool` of its own defines CW_NO_STDBOOL, unless that is a macro. */
#if !defined(CW_NO_STDBOOL) && !defined(bool) && !defined(true) && !defined(false)
#include <stdbool.h>
#endif
#include <stddef.h>
#include <stdint.h>

#include <callwake/config.h>

#ifdef __cplusplus
#define CW_BEGIN_DECLS extern "C" {
#define CW_END_DECLS   }
typedef bool cw_bool;
#else
#define CW_BEGIN_DECLS
#define CW_END_DECLS
typedef _Bool cw_bool;
#endif

/* Leaves a function without a site, so that nothing can ever hook it. */
#define CW_NOTRACE __attribute__((patchable_function_entry(0, 0)))

/* The address of `function`, which must have the type of `model`. */
#ifdef __cplusplus
#define CW_LIKE(model, function) ((uintptr_t)static_cast<decltype(&model)>(function))
#else
#define CW_LIKE(model, function)                                                       \
	__extension__({                                                                \
		_Static_assert(__builtin_types_compatible_p(__typeof__(&*(model)),     \
							    __typeof__(&*(function))), \
			       "the two functions have different types");              \
		(uintptr_t)(function);                                                 \
	})
#endif

#define CW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

CW_BEGIN_DECLS

enum cw_error {
	CW_EINVAL = -1,	      /* a bad command, option or argument */
	CW_ENOMATCH = -2,     /* a pattern matches no function */
	CW_ENOMEM = -3,	      /* no room for a buffer or a table */
	CW_EBUSY = -4,	      /* another thread is in the middle of a command */
	CW_ECONTEXT = -5,     /* called from an interrupt or a hook, or before cw_start() */
	CW_ETIMEDOUT = -6,    /* a CPU or a thread did not answer */
	CW_EUNSUPPORTED = -7, /* the port or the CPU lacks something that this needs */
	CW_EUNREADABLE = -8,  /* the address is not in the text */
	CW_EUNEXPECTED = -9,  /* the text does not hold the bytes it should */
	CW_EUNWRITABLE = -10, /* the text did not take a write */
	CW_ELOGFULL = -11,    /* the text log has no room for this change */
	CW_ERANGE = -12,      /* a branch cannot reach its target */
};

/* Why the calling thread's last failed call failed. */
const char *cw_last_error(void);

CW_END_DECLS

#endif
