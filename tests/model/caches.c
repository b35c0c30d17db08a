/*
 * caches.c: instruction fetch that keeps old bytes for as long as it is allowed to.
 *
 * Each fetch unit has numbered versions. A store makes one; it then has to pass three stages,
 * and until it has, every older version can still be fetched:
 *
 *   cleaned      a refill cannot bring an older one     clean, barrier
 *   invalidated  no instruction cache holds an older    invalidate, barrier
 *   resynced     this CPU has not prefetched an older   resync, on that CPU
 */
#include <string.h>

#include "model.h"

#define MAX_UNITS 32
#define HISTORY	  8

typedef uint16_t version;

static struct unit {
	uintptr_t address;
	uint32_t values[HISTORY];
	version newest;
	version cleaned;
	version invalidated;
	version settled;
	struct {
		version stored;
		version cleaning;
		version invalidating;
		version resynced;
	} by[MAX_CPUS];
} units[MAX_UNITS];

static bool tracking;

_Alignas(64) uint8_t text[TEXT_SIZE];
uintptr_t read_only_from = UINTPTR_MAX;

#define for_each_unit(unit) \
	for (struct unit *unit = units; (unit) < units + MAX_UNITS && (unit)->address; (unit)++)

static struct unit *unit_at(uintptr_t address)
{
	struct unit *unit = units;

	while (unit->address && unit->address != address) {
		if (++unit == units + MAX_UNITS)
			violation("too many places in the text are in use");
	}
	if (!unit->address) {
		unit->address = address;
		unit->values[0] =
			(uint32_t)cw_insn_read((const uint8_t *)address, rules.fetch_unit);
	}
	return unit;
}

static void advance(version *stage, version reached)
{
	if (*stage < reached)
		*stage = reached;
}

static uint8_t *aliased(uintptr_t alias)
{
	if (alias - ALIAS >= TEXT_SIZE)
		violation("a store at 0x%lx, which is not the writable mapping", alias);
	return &text[alias - ALIAS];
}

void *writable_text(uintptr_t alias)
{
	return (uintptr_t)aliased(alias) < read_only_from ? aliased(alias) : NULL;
}

void model_store(uintptr_t alias, uint32_t bytes, size_t size)
{
	uint8_t *code = aliased(alias);
	struct unit *unit;

	if (size > rules.fetch_unit || alias % size)
		violation("a store of %zu bytes at 0x%lx can tear", size, alias);
	step();
	if ((uintptr_t)code >= read_only_from)
		return;
	unit = tracking ? unit_at((uintptr_t)code - alias % rules.fetch_unit) : NULL;
	memcpy(code, &bytes, size);
	if (!unit)
		return;

	bytes = (uint32_t)cw_insn_read((const uint8_t *)unit->address, rules.fetch_unit);
	if (unit->values[unit->newest % HISTORY] != bytes)
		unit->values[++unit->newest % HISTORY] = bytes;
	unit->by[current_cpu()].stored = unit->newest;
	if (!rules.needs_barrier)
		unit->invalidated = unit->newest;
}

/* Data caches are physically tagged, so either address will do. */
void model_clean(uintptr_t address)
{
	struct unit *unit;

	if (!tracking)
		return;
	unit = unit_at(address >= ALIAS ? (uintptr_t)aliased(address) : address);
	unit->by[current_cpu()].cleaning = unit->newest;
}

/* The instruction cache is virtually indexed, so the alias misses it. */
void model_invalidate(uintptr_t address)
{
	if (tracking && address < ALIAS)
		unit_at(address)->by[current_cpu()].invalidating = unit_at(address)->cleaned;
}

/* Completes what this CPU has started, and no other's. */
void model_barrier(void)
{
	step();
	for_each_unit(unit)
	{
		const __typeof__(unit->by[0]) *own = &unit->by[current_cpu()];

		advance(&unit->invalidated,
			rules.needs_cache_upkeep ? own->invalidating : own->stored);
		advance(&unit->cleaned, own->cleaning);
	}
}

void model_resync(void)
{
	step();
	for_each_unit(unit) advance(&unit->by[current_cpu()].resynced, unit->invalidated);
}

void caches_reset(void)
{
	tracking = true;
}

void caches_settle(void)
{
	for_each_unit(unit) unit->settled = unit->newest;
}

/* The distinct values that this CPU could fetch. */
static size_t candidates(const struct unit *unit, uint32_t values[HISTORY])
{
	version oldest = unit->by[current_cpu()].resynced;
	size_t count = 0;

	if (unit->newest - oldest >= HISTORY)
		violation("CPU %u is %d versions behind", current_cpu(), unit->newest - oldest);
	for (unsigned age = unit->newest + 1u; age-- > oldest;) {
		uint32_t value = unit->values[age % HISTORY];
		size_t known = 0;

		while (known < count && values[known] != value)
			known++;
		if (known < count)
			continue;
		if (age < unit->settled)
			violation("CPU %u can fetch stale bytes after the change completed",
				  current_cpu());
		values[count++] = value;
	}
	return count;
}

cw_insn fetch(uintptr_t at)
{
	uint32_t values[HISTORY] = { 0 };
	size_t count = candidates(unit_at(at), values);
	cw_insn insn;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < i; j++) {
			if (!pair_may_race(values[i], values[j]))
				violation("CPU %u can fetch 0x%x or 0x%x, which may not race",
					  current_cpu(), values[i], values[j]);
		}
	}
	insn = values[count > 1 ? choose((unsigned)count) : 0];
	if (decode(at, insn, 0).operation == OP_TRAP)
		return insn;

	for (size_t i = rules.fetch_unit; i < cw_isa.insn_size && i < sizeof(insn); i++) {
		if (candidates(unit_at(at + i), values) > 1)
			violation("CPU %u can fetch a torn instruction", current_cpu());
		insn |= (cw_insn)values[0] << (8 * i);
	}
	return insn;
}
