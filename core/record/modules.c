/* modules.c: which code lay where and when, so that old events keep their own names. */
#include "base/print.h"
#include "record/record.h"

_Static_assert(CW_TENANCIES > CW_MAX_MODULES, "some must outlast their modules");

/* Under the command lock, except that cw_symbol() reads those of loaded modules. */
struct cw_tenancy cw_tenancies[CW_TENANCIES];

static void forget(struct cw_tenancy *tenancy)
{
	const struct cw_names *names = tenancy->names;

	cw_store(&tenancy->names, NULL);
	if (cw_system.port->alloc)
		cw_free((void *)names);
}

/* An unused one, or else the one that ended longest ago. */
static struct cw_tenancy *spare_tenancy(void)
{
	struct cw_tenancy *spare = cw_tenancies;

	for (struct cw_tenancy *other = cw_tenancies; other < cw_tenancies + CW_TENANCIES;
	     other++) {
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

struct cw_tenancy *cw_tenancy_begin(const struct cw_module *module)
{
	const struct cw_names *names = keep_names(module);
	struct cw_tenancy *tenancy = names ? spare_tenancy() : NULL;

	if (!tenancy)
		return NULL;
	cw_format(tenancy->name, sizeof(tenancy->name), "%s", module->name);
	tenancy->names_size = module->names_size;
	tenancy->start = module->start;
	tenancy->size = module->size;
	tenancy->since = cw_clock();
	tenancy->until = CW_NOW;
	/* [module-listed] The rest before this; pairs with the acquire in cw_tenancy_names(). */
	cw_store_release(&tenancy->names, names);
	cw_store(&cw_system.tenancies, cw_tenancies);
	return tenancy;
}

void cw_tenancy_end(struct cw_tenancy *tenancy)
{
	cw_store(&tenancy->until, cw_clock());
	if (!cw_system.port->alloc)
		forget(tenancy);
}
