/* names.h: the names of the image, or of the module that was at an address at some time. */
#ifndef CW_SYMBOL_NAMES_H
#define CW_SYMBOL_NAMES_H

#include <callwake/format.h>

#include "format/span.h"

struct cw_table {
	const struct cw_names *names;
	uintptr_t start;
	const char *module; /* "" for the image */
};

struct cw_table cw_table_at(uintptr_t address, uint64_t time);
const struct cw_name *cw_name_in(const struct cw_table *table, uintptr_t address);
const char *cw_symbol_at(uintptr_t address, uint64_t time, size_t *offset);
uint32_t cw_types_at(uintptr_t address, uint64_t time);

/* Those that begin with `prefix` are the `sorted` ones from *first up to the result. */
size_t cw_names_starting(const struct cw_names *names, struct cw_span prefix, size_t *first);

#endif
