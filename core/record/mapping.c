/* mapping.c: which code lay where and when, so that old events keep their own names. */
#include "base/atomic.h"
#include "base/header.h"
#include "base/memory.h"
#include "base/system.h"
#include "format/printf.h"
#include "record/mapping.h"

_Static_assert(CW_MAPPINGS > CW_MAX_MODULES, "some must outlast their modules");

/* Under the command lock, except that cw_symbol() reads those of loaded modules. */
struct cw_mapping cw_mappings[CW_MAPPINGS];

static void forget(struct cw_mapping *mapping)
{
	const struct cw_names *names = mapping->names;

	cw_store(&mapping->names, NULL);
	if (cw_system.port->alloc)
		cw_free((void *)names);
}

/* An unused one, or else the one that ended longest ago. */
static struct cw_mapping *spare_mapping(void)
{
	struct cw_mapping *spare = cw_mappings;

	for (struct cw_mapping *other = cw_mappings; other < cw_mappings + CW_MAPPINGS; other++) {
		if (!other->names)
			return other;
		if (other->until < spare->until)
			spare = other;
	}
	forget(spare);
	return spare;
}

static const struct cw_names *keep_names(const struct cw_module *module)
{
	volatile char *copy;

	if (!cw_system.port->alloc)
		return module->names;
	copy = cw_alloc(module->names_size);
	for (size_t i = 0; copy && i < module->names_size; i++)
		copy[i] = ((const char *)module->names)[i];
	return (const struct cw_names *)copy;
}

struct cw_mapping *cw_mapping_begin(const struct cw_module *module)
{
	const struct cw_names *names = keep_names(module);
	struct cw_mapping *mapping = names ? spare_mapping() : NULL;

	if (!mapping)
		return NULL;
	cw_format(mapping->name, sizeof(mapping->name), "%s", module->name);
	mapping->names_size = module->names_size;
	mapping->start = module->start;
	mapping->size = module->size;
	mapping->since = cw_clock();
	mapping->until = CW_NOW;
	/* [module-listed] The rest before this; pairs with the acquire in cw_mapping_names(). */
	cw_store_release(&mapping->names, names);
	cw_store(&cw_system.mappings, cw_mappings);
	return mapping;
}

void cw_mapping_end(struct cw_mapping *mapping)
{
	cw_store(&mapping->until, cw_clock());
	if (!cw_system.port->alloc)
		forget(mapping);
}
