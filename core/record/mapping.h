/* mapping.h: which module lay at an address at some time. */
#ifndef CW_RECORD_MAPPING_H
#define CW_RECORD_MAPPING_H

#include <callwake/module.h>

#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"

extern struct cw_mapping cw_mappings[CW_MAPPINGS];

struct cw_mapping *cw_mapping_begin(const struct cw_module *module); /* NULL without memory */
void cw_mapping_end(struct cw_mapping *mapping);

static inline const struct cw_mapping *cw_mapping_at(uintptr_t address, uint64_t time)
{
	const struct cw_mapping *all = CW_MODULES ? cw_load(&cw_system.mappings) : NULL;

	for (size_t i = 0; all && i < CW_MAPPINGS; i++) {
		if (cw_mapping_names(&all[i]) && address - all[i].start < all[i].size &&
		    time >= all[i].since && time <= cw_load(&all[i].until))
			return &all[i];
	}
	return NULL;
}

#endif
