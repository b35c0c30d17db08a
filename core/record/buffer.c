/* buffer.c: lays the rings out, and starts, stops, empties and resizes them. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/gate.h"
#include "base/header.h"
#include "base/image.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/print.h"
#include "base/system.h"
#include "format/isa.h"
#include "record/buffer.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/validate.h"

#define MIN_BYTES_PER_CPU 1024
#define NMI_LANE_DIVISOR  16 /* NMIs get this part of a CPU's buffer */
#define CACHE_LINE	  128
#define LARGE_SHARE	  (1024 * 1024ul)
#define LARGE_SHARE_STEP  (64 * 1024ul)
#define BYTES_PER_NAME	  4096 /* of buffer, for each thread's name that is kept */
#define MIN_NAMES	  8
#define MAX_NAMES	  512
#define NOTE_HEADER_WORDS 4 /* an ELF note's sizes and type, then "GNU" */

struct cw_recording cw_recording;

/* Written under the command lock, while every CPU is stopped. */
static char *memory;

/* The part of port.buffer that is for slots. */
static char *own_memory;
static size_t own_size;

static unsigned cpus_joined;

static unsigned cpu_limit(const struct cw_port *port)
{
	return port->cpus ?: 1;
}

static char *align_up(char *address)
{
	return address + -(uintptr_t)address % CACHE_LINE;
}

static void reset_rings(const struct cw_port *port)
{
	size_t slots = cw_recording.bytes_per_cpu / CW_SLOT_SIZE;
	size_t nmi_slots = port->reports_nmis ? slots / NMI_LANE_DIVISOR : 0;
	const size_t sizes[CW_LANES] = { slots - nmi_slots, nmi_slots, 0 };
	struct cw_slot *start = (struct cw_slot *)memory;

	cw_for_each_ring(cw_system.header, ring) {
		cw_ring_reset(ring, start, sizes[ring->lane]);
		start += sizes[ring->lane];
	}
}

static void identify(struct cw_identity *is, const struct cw_port *port, size_t size)
{
	const uint32_t *note = cw_image.build_id_start;
	size_t names = size / BYTES_PER_NAME;

	*is = (struct cw_identity){
		.magic = CW_HEADER_MAGIC,
		.layout_version = CW_LAYOUT_VERSION,
		.site_shift = cw_isa.site_shift,
		.size = size,
		.clock_hz = port->clock_hz,
		.text_start = (uintptr_t)cw_image.text_start,
		.system = (uintptr_t)&cw_system,
		.ring_count = cpu_limit(port) * CW_LANES,
		.name_count = (uint32_t)(names < MIN_NAMES   ? MIN_NAMES
					 : names > MAX_NAMES ? MAX_NAMES
							     : names),
	};
	if (note < cw_image.build_id_end)
		is->build_id_size = note[1] < CW_MAX_BUILD_ID ? note[1] : CW_MAX_BUILD_ID;
	for (size_t i = 0; i < is->build_id_size; i++)
		is->build_id[i] = ((const uint8_t *)(note + NOTE_HEADER_WORDS))[i];
}

static bool holds_a_trace(struct cw_header *header, size_t size)
{
	if (!cw_header_is_valid(header) || header->is.address != (uintptr_t)header ||
	    header->is.size != size)
		return false;
	cw_for_each_ring(header, ring) {
		if (ring->next != ring->start || ring->laps)
			return true;
	}
	return false;
}

/* Spares the half with the newest trace. A boot that records nothing so overwrites none. */
static struct cw_header *take_half(char *buffer, struct cw_identity *is)
{
	struct cw_header *halves[2] = { (void *)buffer, (void *)(buffer + is->size) };
	struct cw_header *previous = NULL;

	for (size_t i = 0; i < 2; i++) {
		if (holds_a_trace(halves[i], is->size) &&
		    (!previous || halves[i]->is.boot > previous->is.boot))
			previous = halves[i];
	}
	cw_recording.previous = previous;
	is->boot = previous ? previous->is.boot + 1 : 0;
	return halves[previous == halves[0]];
}

int cw_buffers_init(const struct cw_port *port)
{
	char *buffer = align_up(port->buffer);
	size_t size = port->buffer_size - (size_t)(buffer - (char *)port->buffer);
	struct cw_header *header = (struct cw_header *)buffer;
	size_t halves = port->buffer_is_retained ? 2 : 1;
	struct cw_identity is;
	size_t needed;
	size_t share;

	identify(&is, port, size / halves / CACHE_LINE * CACHE_LINE);
	needed = cw_header_size(&is) + 2ul * CACHE_LINE +
		 cpu_limit(port) * (size_t)MIN_BYTES_PER_CPU;
	if (!port->buffer || (uintptr_t)port->buffer % CW_SLOT_SIZE ||
	    port->buffer_size < halves * needed)
		return cw_fail(CW_EINVAL, "port.buffer needs %zu bytes, aligned to %u",
			       halves * needed, CW_SLOT_SIZE);

	if (port->buffer_is_retained)
		header = take_half(buffer, &is);
	is.address = (uintptr_t)header;
	__builtin_memset(header, 0, cw_header_size(&is));
	header->is = is;
	header->crc = cw_crc32((const uint8_t *)&header->is, sizeof(is));
	cw_for_each_ring(header, ring)
		ring->lane = (uint8_t)((ring - header->rings) % CW_LANES);
	cw_system.header = header;

	own_memory = align_up((char *)header + cw_header_size(&is));
	own_size = is.size - (size_t)(own_memory - (char *)header);
	share = own_size / cpu_limit(port);
	memory = own_memory;
	cw_recording.bytes_per_cpu =
		share - share % (share < LARGE_SHARE ? CACHE_LINE : LARGE_SHARE_STEP);
	reset_rings(port);
	return 0;
}

int cw_buffers_join(struct cw_cpu *cpu, unsigned id)
{
	size_t place = cw_add(&cpus_joined, 1);

	if (place >= cpu_limit(cw_system.port))
		return cw_fail(CW_EINVAL, "CPU %u is one more than port.cpus allows", id);
	cpu->lanes = &cw_system.header->rings[place * CW_LANES];
	cpu->ring = cpu->lanes;
	for (struct cw_ring *ring = cpu->lanes; ring < cpu->lanes + CW_LANES; ring++) {
		ring->cpu = id;
		/* [ring-claimed] A dump may be under way; pairs with the acquire in is_in_use(). */
		cw_store_release(&ring->in_use, true);
	}
	return 0;
}

/* An NMI's ring opens itself, and is closed here only while no trigger can resume. */
void cw_buffers_follow(struct cw_cpu *cpu)
{
	/* [stops-followed] Pairs with cw_stops_remove(). */
	unsigned stops = cw_load_acquire(&cw_stops);

	for (struct cw_ring *ring = cpu->lanes; ring < cpu->lanes + CW_LANES; ring++) {
		if (ring->is_open && stops & CW_STOP_HELD)
			cw_ring_follow(cpu, ring, false);
	}
	if (!stops && !cw_load(&cw_recording.stream))
		cw_ring_follow(cpu, cpu->lanes, true);
	cw_ring_set_limit(cpu, cpu->lanes);
}

int cw_buffers_hold(void)
{
	/* An idle ring was closed by the command that left it so, unless that one failed. */
	bool may_be_open = !(cw_stops_add(CW_STOP_HELD) & CW_STOP_IDLE);

	cw_assert_locked();
	cw_for_each_ring(cw_system.header, ring)
		may_be_open |= cw_load(&ring->is_open);
	/* [rings-held] */
	return may_be_open ? cw_cpus_run(cw_buffers_follow) : 0;
}

int cw_buffers_release(void)
{
	/* A profile alone leaves the rings empty. */
	bool idle = !(cw_recording.sources & ~CW_SOURCE_PROFILE);

	cw_assert_locked();
	if (idle)
		cw_stops_add(CW_STOP_IDLE);
	cw_stops_remove(CW_STOP_HELD | (idle ? 0 : CW_STOP_IDLE));
	return cw_load(&cw_stops) ? 0 : cw_cpus_run(cw_buffers_follow);
}

int cw_buffers_read(void (*read)(void *context), void *context)
{
	int error = cw_lock();

	if (error)
		return error;

	/* The trace of a hung CPU is the one most wanted, so read on. */
	if (cw_buffers_hold())
		cw_print_line("# warning: %s; its trace may lack its last event", cw_last_error());
	read(context);
	return cw_unlock(cw_buffers_release());
}

static int set_paused(bool paused)
{
	int error = paused ? cw_buffers_hold() : 0;

	(paused ? cw_stops_add : cw_stops_remove)(CW_STOP_PAUSED);
	return cw_buffers_release() ?: error;
}

int cw_pause(void)
{
	return cw_lock() ?: cw_unlock(set_paused(true));
}

int cw_resume(void)
{
	return cw_lock() ?: cw_unlock(set_paused(false));
}

/* The rings are held, but a freeze or a crash can come at any time and read them. */
static int lay_out_anew(char *block, size_t bytes_per_cpu, enum cw_keep keep)
{
	int error;

	/* [readers-shut-out] */
	cw_gate_close(&cw_lockless_readers);
	/* [readers-awaited] */
	error = cw_await_lockless_readers();
	if (!error) {
		memory = block;
		cw_recording.bytes_per_cpu = bytes_per_cpu;
		cw_recording.keep = keep;
		reset_rings(cw_system.port);
		cw_stops_remove(CW_STOP_FROZEN | CW_STOP_SOON);
	}
	cw_gate_open(&cw_lockless_readers);
	return error;
}

static int replace_buffers(char *block, size_t bytes_per_cpu, enum cw_keep keep)
{
	char *previous = memory;
	char *unused;
	int error;

	if (cw_recording.stream)
		error = cw_fail(CW_EBUSY, "a stream is on; `stream off` ends it");
	else
		error = cw_buffers_hold() ?: lay_out_anew(block, bytes_per_cpu, keep);

	unused = error ? block : previous;
	if (unused != memory && unused != own_memory)
		cw_free(unused);
	return cw_buffers_release() ?: error;
}

static int clear(void)
{
	int error = replace_buffers(memory, cw_recording.bytes_per_cpu, cw_recording.keep);

	return error || !cw_recording.clear_profile ? error : cw_recording.clear_profile();
}

int cw_clear(void)
{
	return cw_lock() ?: cw_unlock(clear());
}

static int set_buffer(size_t bytes_per_cpu, enum cw_keep keep)
{
	unsigned cpus = cpu_limit(cw_system.port);
	size_t share = bytes_per_cpu / CACHE_LINE * CACHE_LINE;
	char *block = NULL;
	size_t total;

	if (keep != CW_KEEP_NEWEST && keep != CW_KEEP_OLDEST)
		return cw_fail(CW_EINVAL, "a buffer keeps either the newest or the oldest events");
	if (share < MIN_BYTES_PER_CPU)
		return cw_fail(CW_EINVAL, "a buffer needs at least %u bytes", MIN_BYTES_PER_CPU);

	if (!__builtin_mul_overflow(share, cpus, &total)) {
		if (total <= own_size)
			block = own_memory;
		else
			block = share == cw_recording.bytes_per_cpu ? memory : cw_alloc(total);
	}
	if (!block)
		return cw_fail(CW_ENOMEM, "no memory for %zu bytes on each of %u CPUs", share,
			       cpus);
	return replace_buffers(block, share, keep);
}

int cw_set_buffer(size_t bytes_per_cpu, enum cw_keep keep)
{
	return cw_lock() ?: cw_unlock(set_buffer(bytes_per_cpu, keep));
}
