/* buffer.c: lays the header and the rings out in port.buffer. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/image.h"
#include "base/system.h"
#include "format/isa.h"
#include "record/buffer.h"
#include "record/recording.h"
#include "record/retain.h"

#define NMI_LANE_DIVISOR  16 /* NMIs get this part of a CPU's buffer */
#define LARGE_SHARE	  (1024 * 1024ul)
#define LARGE_SHARE_STEP  (64 * 1024ul)
#define BYTES_PER_NAME	  4096 /* of buffer, for each thread's name that is kept */
#define MIN_NAMES	  8
#define MAX_NAMES	  512
#define NOTE_HEADER_WORDS 4 /* an ELF note's sizes and type, then "GNU" */

/*
 * Word by word, and only these. While a ring is held its CPU still reads `next`, `limit`, `thread`
 * and `is_open`, profiles through `tallies`, and may come online.
 */
static void reset_ring(struct cw_ring *ring, cw_ring_slot *start, size_t slots)
{
	ring->start = start;
	ring->end = start + slots;
	ring->laps = 0;
	ring->dropped = 0;
	ring->events_dropped = 0;
	ring->notes = 0;
	ring->unhooked = 0;
#if CW_LOCK_FREE
	ring->turns = 0;
	/* No slot may seem to be of the first lap before it is filled. */
	__builtin_memset(start, 0xff, slots * sizeof(*start));
#endif
	cw_store(&ring->thread, 0);
	/* [ring-emptied] */
	cw_store(&ring->next, start);
}

static size_t slots_of_lane(const struct cw_port *port, enum cw_lane lane, size_t slots_per_cpu)
{
	size_t nmi_slots = CW_SMP && port->reports_nmis ? slots_per_cpu / NMI_LANE_DIVISOR : 0;

	if (!CW_SMP || lane == CW_LANE_MAIN)
		return slots_per_cpu - nmi_slots;
	return lane == CW_LANE_NMI ? nmi_slots : 0;
}

void cw_buffers_lay_out(const struct cw_port *port, char *memory, size_t bytes_per_cpu)
{
	cw_ring_slot *start = (cw_ring_slot *)memory;

	cw_recording.bytes_per_cpu = bytes_per_cpu;
	cw_for_each_ring(cw_system.header, ring) {
		size_t slots = slots_of_lane(port, ring->lane, bytes_per_cpu / sizeof(*start));

		reset_ring(ring, start, slots);
		start += slots;
	}
}

static size_t names_to_keep(size_t buffer_size)
{
	size_t names = buffer_size / BYTES_PER_NAME;

	if (!CW_NAMES)
		return 0;
	if (names < MIN_NAMES)
		return MIN_NAMES;
	return names < MAX_NAMES ? names : MAX_NAMES;
}

static void copy_build_id(struct cw_identity *is)
{
	const uint32_t *note = cw_image.build_id_start;

	if (note == cw_image.build_id_end)
		return;
	is->build_id_size = note[1] < CW_MAX_BUILD_ID ? note[1] : CW_MAX_BUILD_ID;
	__builtin_memcpy(is->build_id, note + NOTE_HEADER_WORDS, (size_t)is->build_id_size);
}

void cw_header_take_rate(struct cw_header *header, const struct cw_port *port)
{
	cw_store(&header->is.clock_hz, port->clock_hz);
	header->crc = cw_crc32((const uint8_t *)&header->is, sizeof(header->is));
}

static void write_header(struct cw_header *header, const struct cw_port *port, size_t size)
{
	size_t rings = (size_t)cw_cpu_limit(port) * CW_LANES_IN_USE;
	struct cw_identity *is = &header->is;

	__builtin_memset(header, 0, cw_header_size_for(rings, names_to_keep(size)));
	is->magic = CW_HEADER_MAGIC;
	is->layout_version = CW_LAYOUT_VERSION;
	is->site_shift = CW_SITE_SHIFT;
	is->address = (uintptr_t)header;
	is->size = size;
	is->boot = cw_previous_header() ? cw_previous_header()->is.boot + 1 : 0;
	is->text_start = (uintptr_t)cw_image.text_start;
	is->system = (uintptr_t)&cw_system;
	is->ring_count = (uint32_t)rings;
	is->name_count = (uint32_t)names_to_keep(size);
	copy_build_id(is);
	header->clock_bits = port->clock_bits;
#if CW_MICROCONTROLLER
	header->clock_bits = port->clock_bits ?: 32;
	header->rings->has_laps = CW_LOCK_FREE;
	header->rings->counter = port->counter;
	header->rings->time_flip = port->counts_down ? UINT32_MAX >> (32 - header->clock_bits) : 0;
#endif
	cw_header_take_rate(header, port);
	for (size_t i = 0; i < rings; i++)
		header->rings[i].lane = (uint8_t)(i % CW_LANES);
}

/* Large shares come out as round numbers, which read better in `status`. */
static size_t round_share(size_t share)
{
	if (CW_CONSOLE && share >= LARGE_SHARE)
		return share - share % LARGE_SHARE_STEP;
	return share - share % CW_CACHE_LINE;
}

int cw_buffers_init(const struct cw_port *port)
{
	size_t padding = -(uintptr_t)port->buffer % CW_CACHE_LINE;
	size_t halves = CW_RETENTION && port->buffer_is_retained ? 2 : 1;
	size_t size = (port->buffer_size - padding) / halves / CW_CACHE_LINE * CW_CACHE_LINE;
	size_t cpus = cw_cpu_limit(port);
	size_t needed = cw_header_size_for(cpus * CW_LANES_IN_USE, names_to_keep(size)) +
			2ul * CW_CACHE_LINE + cpus * CW_MIN_BYTES_PER_CPU;
	struct cw_header *header;
	char *slots;

	if (!port->buffer || (uintptr_t)port->buffer % sizeof(cw_ring_slot) ||
	    port->buffer_size < halves * needed)
		return cw_fail(CW_EINVAL, "port.buffer needs %zu bytes, aligned to %zu",
			       halves * needed, sizeof(cw_ring_slot));

	header = (struct cw_header *)((char *)port->buffer + padding);
	if (halves == 2)
		header = cw_retain_take_half(header, size);
	write_header(header, port, size);
	cw_system.header = header;

	slots = cw_own_slots(header);
	cw_buffers_lay_out(port, slots,
			   round_share((size_t)((char *)header + size - slots) / cpus));
	return 0;
}

int cw_buffers_join(struct cw_cpu *cpu, unsigned id)
{
	static unsigned cpus_joined;
	size_t place = CW_SMP ? cw_add(&cpus_joined, 1) : 0;

	if (place >= cw_cpu_limit(cw_system.port))
		return cw_fail(CW_EINVAL, "CPU %u is one more than port.cpus allows", id);
	cpu->lanes = &cw_system.header->rings[place * CW_LANES];
	cpu->ring = cpu->lanes;
#if CW_LOCK_FREE
	cpu->open_ring = cpu->ring;
#endif
	cw_for_each_lane(cpu, ring) {
		ring->cpu = id;
		/* [ring-claimed] A dump may be under way; pairs with the acquire in is_in_use(). */
		cw_store_release(&ring->in_use, true);
	}
	return 0;
}
