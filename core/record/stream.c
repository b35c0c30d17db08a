/*
 * stream.c: sends the rings while they are being written.
 *
 * A writer hands records over whenever it comes to C, which its limit makes it do often. It never
 * overwrites what has not been drained: it notes a gap, and counts what it drops until there is
 * room again.
 */
#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "format/chunk.h"
#include "record/buffer.h"
#include "record/dump.h"
#include "record/reader.h"
#include "record/recording.h"
#include "record/send.h"
#include "record/stream.h"

#define SLOTS_PER_HAND_OVER 256
#define RECORDS_PER_DRAIN   512
#define SPARE_SLOTS	    4 /* for the scratch slot and the notes around a gap */
#define DRAINS_PER_SUMMARY  256

/* Under the command lock. */
static unsigned drains;
static size_t next_ring;

static uint64_t room_in(const struct cw_ring *ring)
{
	/* [room-found] Pairs with the release in drain_ring(). */
	uint64_t used = cw_ring_newest_end(ring) - cw_load_acquire(&ring->drained) + SPARE_SLOTS;

	return used < cw_ring_capacity(ring) ? cw_ring_capacity(ring) - used : 0;
}

/* A ring that was full waits for a good stretch, or it would hold little but gaps. */
static bool has_room(const struct cw_ring *ring)
{
	return room_in(ring) > (ring->is_open ? 0 : cw_ring_capacity(ring) / 4);
}

static struct cw_slot *hand_over(struct cw_ring *ring)
{
	uint64_t room = room_in(ring);

	/* [handed-over] The records before their number; pairs with the acquire in drain_ring(). */
	cw_store_release(&ring->handed_over, cw_ring_newest_end(ring));
	if (room > SLOTS_PER_HAND_OVER)
		room = SLOTS_PER_HAND_OVER;
	return room < (uint64_t)(ring->end - ring->next) ? ring->next + room : ring->end;
}

/* A crash asks this while the stream may still move, so the order of the loads matters. */
static bool was_sent(const struct cw_ring *ring, uint64_t number)
{
	/* [sent-end-found] Pairs with the release of `sent_to` in send_line(). */
	uint64_t to = cw_load_acquire(&ring->sent_to);
	/* [sent-start-found] Pairs with the release of `sent_from` there. */
	uint64_t from = cw_load_acquire(&ring->sent_from);

	return number < cw_load(&ring->drained) || (number >= from && number < to);
}

static const struct cw_stream stream = { has_room, hand_over, was_sent };

static struct cw_dump dump_of_stream(void)
{
	struct cw_dump dump = cw_dump_of_this_boot(&cw_command_chunk, cw_write);

	dump.was_streamed = was_sent;
	return dump;
}

/* The records count as sent first: a line that a crash cuts short may have got through. */
static void send_line(const struct cw_dump *dump, struct cw_ring *ring)
{
	cw_dump_pack_records(dump, ring);
	/* [sent-start] The last batch's `drained` before this; pairs with was_sent(). */
	cw_store_release(&ring->sent_from, ring->reader.number);
	/* [sent-end] The start before the end; pairs with was_sent(). */
	cw_store_release(&ring->sent_to, ring->reader.end);
	cw_chunk_send(dump->chunk);
}

/* Sends a batch of the oldest records, newest first, and returns their count. */
static uint64_t drain_ring(const struct cw_dump *dump, struct cw_ring *ring)
{
	uint64_t oldest = ring->drained;
	/* [hand-over-found] Pairs with the release in hand_over(). */
	uint64_t end = cw_load_acquire(&ring->handed_over);
	uint32_t thread = ring->reader.thread;

	if (end > oldest + RECORDS_PER_DRAIN)
		end = oldest + RECORDS_PER_DRAIN;
	for (uint64_t number = oldest; number < end; number++) {
		if (cw_slot_names_thread(cw_ring_at(ring, number)))
			thread = cw_ring_at(ring, number)->detail & CW_THREAD_ID_MASK;
	}

	ring->reader = (struct cw_reader){ end, end, thread };
	while (ring->reader.number > oldest) {
		/* [stream-yields] A crash sends the rest. */
		if (cw_console_is_taken())
			return 0;
		send_line(dump, ring);
	}
	ring->reader.thread = thread;
	/* [room-made] Done with the slots; pairs with the acquire in room_in(). */
	cw_store_release(&ring->drained, end);
	return end - oldest;
}

/* The rings take turns, and each call sends little, so that a command never waits long. */
static int drain(void)
{
	struct cw_dump dump = dump_of_stream();
	struct cw_header *header = dump.header;
	uint64_t sent = 0;

	if (!cw_recording.stream)
		return cw_fail(CW_EINVAL, "no stream is on");
	for (size_t i = 0; i < header->is.ring_count && !sent; i++) {
		struct cw_ring *ring = &header->rings[next_ring++ % header->is.ring_count];

		sent = drain_ring(&dump, ring);
		/* Asks a quiet ring to hand over at its next event. */
		if (!sent)
			cw_store(&ring->limit, NULL);
	}
	/* For a capture that starts or ends in the middle. */
	if (sent && ++drains % DRAINS_PER_SUMMARY == 0)
		cw_dump_summary(&dump);
	return (int)sent;
}

/* Under the lock, since threads that the port hides share one flag. */
static int drain_silently(void)
{
	bool was_silent = cw_this_thread()->silent;
	int result;

	cw_thread_silence(true);
	result = drain();
	cw_thread_silence(was_silent);
	return result;
}

int cw_stream_drain(void)
{
	if (cw_lock_is_wanted())
		return 0;
	return cw_lock() ?: cw_unlock(drain_silently());
}

/* What the rings hold already goes out first. */
static void begin(void)
{
	struct cw_dump dump = dump_of_stream();

	cw_readers_to_end(dump.header);
	cw_for_each_ring(dump.header, ring) {
		/* Those that were overwritten before now will not be sent either. */
		ring->events_dropped = cw_ring_events_made(ring);
		for (; cw_reader_older(ring); cw_reader_step_back(ring, &ring->reader))
			ring->events_dropped -= cw_slot_is_event(cw_reader_older(ring));
		ring->drained = ring->reader.number;
		ring->handed_over = ring->reader.end;
		ring->sent_to = 0;
	}
	drains = 0;
	cw_chunks_start(dump.chunk, cw_next_dump_id(), 0);
	cw_dump_summary(&dump);
	/* [stream-begun] The rings' numbers first; pairs with the acquire in cw_current_stream().
	 */
	cw_store_release(&cw_recording.stream, &stream);
}

static int start(void)
{
	bool (*start_thread)(void) = cw_system.port->start_stream;
	int error;

	if (cw_recording.stream)
		return 0;
	if (!cw_system.port->reports_traps || cw_system.port->hides_threads)
		cw_print_line("warning: this port hides its interrupts or threads; all that is "
			      "called during cw_stream_drain() counts as lost");
	error = cw_buffers_hold();
	if (!error && start_thread && !start_thread())
		error = cw_fail(CW_ENOMEM, "the firmware could not start a thread for the stream");
	if (!error)
		begin();
	return cw_buffers_release() ?: error;
}

int cw_stream_start(void)
{
	return cw_lock() ?: cw_unlock(start());
}

static void stop(void *unused)
{
	(void)unused;
	if (cw_recording.stream)
		cw_buffers_dump(cw_write, true);
}

int cw_stream_stop(void)
{
	/* Holding the rings would leave a gap in a trace that is not being streamed. */
	if (cw_system.port && !cw_load(&cw_recording.stream))
		return 0;
	return cw_buffers_read(stop, NULL);
}
