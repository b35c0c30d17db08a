/* module.h: for loaders, to make code traceable that was not in the image. */
#ifndef CALLWAKE_MODULE_H
#define CALLWAKE_MODULE_H

#include <callwake/format.h>

CW_BEGIN_DECLS

#define CW_MAX_MODULES	8
#define CW_VENEERS_SIZE 64

/* It lies above the image's text and within 1 GiB of it, since records hold 30 bits of address. */
struct cw_module {
	const char *name; /* as patterns name it; shorter than CW_NAME_SIZE */
	uintptr_t start;
	size_t text_size;
	size_t size;	 /* with its data */
	uintptr_t alias; /* where `start` can be written */

	/* CW_VENEERS_SIZE spare bytes in the text, aligned to 8, in case trampolines are far. */
	uintptr_t veneers;

	/*
	 * Its __patchable_function_entries, relocated, or the table that `callwake prepare` wrote
	 * at its cw_sites_start. The library then uses that memory as its own.
	 */
	uintptr_t *sites;
	size_t site_count;

	/* From `callwake prepare`. Given port.alloc, a copy names its events after it has gone. */
	const struct cw_names *names;
	size_t names_size;
};

/*
 * Call once the code is in memory and before it runs. Arms its sites, shows it to every CPU's
 * instruction fetch, and applies the patterns that were waiting. After an error it must not run.
 */
int cw_module_add(const struct cw_module *module);

/*
 * Once this returns 0 its memory may be reused. It is refused while a hook, a redirect, a static
 * call or a hooked return leads there. Only the loader can know whether a thread is inside:
 * `await_threads` returns 0 once none is, or an error that ends the removal.
 */
int cw_module_remove(const char *name, int (*await_threads)(uintptr_t start, size_t size));

/* The address of a global function or variable of the image, or 0. Nothing static is found. */
uintptr_t cw_lookup(const char *name);

/* Leaves a message for cw_last_error() and returns `error`. Knows %s, %u, %x, %lu and %lx. */
int cw_fail(int error, const char *format, ...) CW_PRINTF(2);

CW_END_DECLS

#endif
