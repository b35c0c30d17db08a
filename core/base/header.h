/*
 * header.h: the root of all that a dump holds. It lies at the start of port.buffer, so that it
 * outlives a warm reset when that does, and describes itself, so that the host can find it in an
 * image of RAM.
 */
#ifndef CW_BASE_HEADER_H
#define CW_BASE_HEADER_H

#include <callwake/format.h>

#include "base/atomic.h"

#define CW_HEADER_MAGIC UINT64_C(0x656b61776c6c6163) /* "callwake" */
#define CW_MAX_BUILD_ID 64

/* Goes up with any change to a structure that can be reached from here. */
#define CW_LAYOUT_VERSION 2

/* Fixed by cw_start(), except that the clock's rate may change. */
struct cw_identity {
	uint64_t magic;
	uint32_t layout_version;
	uint32_t site_shift;
	uint64_t address; /* of the header */
	uint64_t size;	  /* of the header and the slots after it */
	uint64_t boot;	  /* higher than that of any earlier boot in the same buffer */
	uint64_t clock_hz;
	uint64_t text_start;
	uint64_t system; /* the address of cw_system, which a reset clears */
	uint32_t ring_count;
	uint32_t name_count;
	uint64_t build_id_size;
	uint8_t build_id[CW_MAX_BUILD_ID];
};

struct cw_thread_name {
	uint32_t id; /* 0 in a free one */
	uint32_t is_alive;
	char name[CW_NAME_SIZE];
};

struct cw_header {
	struct cw_identity is;
	uint32_t crc; /* of the identity */
	uint32_t clock_bits;
	struct cw_costs costs;
	struct cw_ring rings[]; /* CW_LANES for each CPU; then the threads' names; then the slots */
};

/* Without NMIs, a CPU needs only its main ring. */
#define CW_LANES_IN_USE (CW_SMP ? CW_LANES : 1)

static inline size_t cw_ring_count(const struct cw_header *header)
{
	return CW_SMP ? header->is.ring_count : 1;
}

#define cw_for_each_of(ring, first, count)                                                         \
	for (struct cw_ring *ring = (first), *ring##_end = (ring) + (count); (ring) != ring##_end; \
	     (ring)++)
#define cw_for_each_ring(header, ring) cw_for_each_of(ring, (header)->rings, cw_ring_count(header))
#define cw_for_each_lane(cpu, ring)    cw_for_each_of(ring, (cpu)->lanes, CW_LANES_IN_USE)

static inline struct cw_thread_name *cw_header_names(struct cw_header *header)
{
	return (struct cw_thread_name *)(header->rings + cw_ring_count(header));
}

static inline size_t cw_header_size_for(size_t rings, size_t names)
{
	return sizeof(struct cw_header) + rings * sizeof(struct cw_ring) +
	       names * sizeof(struct cw_thread_name);
}

static inline size_t cw_header_size(const struct cw_identity *identity)
{
	return cw_header_size_for(identity->ring_count, identity->name_count);
}

/* The last few, oldest first. */
#define CW_RATES 4

struct cw_rates {
	size_t count;
	struct cw_rate earlier[CW_RATES];
};

struct cw_text_log {
	const struct cw_text_record *records;
	size_t count;
};

/* Where a module lay, and when. The last few are kept after their modules have gone. */
#define CW_MAPPINGS 16
#define CW_NOW	    UINT64_MAX

struct cw_mapping {
	const struct cw_names *names; /* NULL in an unused one */
	size_t names_size;
	char name[CW_NAME_SIZE];
	uintptr_t start;
	size_t size;
	uint64_t since;
	uint64_t until; /* CW_NOW while it is loaded */
};

static inline const struct cw_names *cw_mapping_names(const struct cw_mapping *mapping)
{
	/* [module-found] Pairs with the release in cw_mapping_begin(). */
	return cw_load_acquire(&mapping->names);
}

/* In a tally's `site`: its module has gone, and its CPU has yet to free it. */
#define CW_TALLY_DEAD UINT32_MAX

/* What a profiled call costs, in ticks << CW_COST_SHIFT. The last four come on top. */
struct cw_profile_costs {
	uint64_t inside; /* the part of the next that lies between its two times */
	uint64_t call;
	uint64_t probe;	 /* for each other function's tally that is in the way */
	uint64_t search; /* of the shadow stack for an outer call of the same function, in vain */
	uint64_t nested; /* the same, if there is one */
	uint64_t frame;	 /* for each that the search passes */
};

/* One ring's part of the profile: a hash table by site. */
struct cw_tallies {
	uint64_t multiplier; /* of the hash, in the high half, as the trampolines need it */
	uint64_t size;
	struct cw_profile_costs costs;
	uint64_t room;
	uint64_t lost;	   /* calls that found no room */
	uint64_t unhooked; /* calls that found the shadow stack full */
	struct cw_tally entries[];
};

static inline struct cw_tallies *cw_ring_tallies(const struct cw_ring *ring)
{
	/* [tallies-found] Pairs with the release in publish_tables(). */
	return CW_CONSOLE ? cw_load_acquire(&ring->tallies) : NULL;
}

#endif
