/* stream.c: sends the rings while they are being written. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "format/chunk.h"
#include "record/hold.h"
#include "record/dump.h"
#include "record/reader.h"
#include "record/recording.h"
#include "record/ring.h"
#include "record/send.h"
#include "record/handover.h"

#define RECORDS_PER_DRAIN  512
#define DRAINS_PER_SUMMARY 256

/* Under the command lock. */
static unsigned drains;
static size_t next_ring;

static struct cw_dump dump_of_stream(void)
{
	struct cw_dump dump = cw_dump_of_this_boot(&cw_command_chunk, cw_write);

	dump.was_streamed = cw_stream_has_sent;
	return dump;
}

/* The records count as sent first: a line that a crash cuts short may have got through. */
static void send_line(const struct cw_dump *dump, struct cw_ring *ring)
{
	cw_dump_pack_records(dump, ring);
	/* [sent-start] The last batch's `drained` before this; pairs with cw_stream_has_sent(). */
	cw_store_release(&ring->sent_from, ring->reader.number);
	/* [sent-end] The start before the end; pairs with cw_stream_has_sent(). */
	cw_store_release(&ring->sent_to, ring->reader.end);
	cw_chunk_send(dump->chunk);
}

/* Sends a batch of the oldest records, newest first, and returns their count. */
static uint64_t drain_ring(const struct cw_dump *dump, struct cw_ring *ring)
{
	uint64_t oldest = ring->drained;
	/* [hand-over-found] Pairs with the release in cw_stream_hand_over(). */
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
		if (CW_LOCK_FREE &&
		    cw_slot_is_note(cw_ring_at(ring, ring->reader.number - 1), CW_NOTE_SPOILT))
			cw_reader_step_back(ring, &ring->reader);
		else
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

	if (!cw_is_streaming())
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
	if (!CW_STREAM)
		return cw_fail(CW_EINVAL, "no stream is on");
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
		while (ring->reader.number > cw_ring_oldest(ring)) {
			cw_reader_step_back(ring, &ring->reader);
			ring->events_dropped -=
				cw_slot_is_event(cw_ring_at(ring, ring->reader.number));
		}
		ring->drained = ring->reader.number;
		ring->handed_over = ring->reader.end;
		ring->sent_to = 0;
	}
	drains = 0;
	cw_chunks_start(dump.chunk, cw_next_dump_id(), 0);
	cw_dump_summary(&dump);
	/* [stream-begun] The rings' numbers first; pairs with cw_is_streaming(). */
	cw_store_release(&cw_recording.is_streaming, true);
}

static int start(void)
{
	bool (*start_thread)(void) = cw_system.port->start_stream;
	int error;

	if (cw_is_streaming())
		return 0;
	if (!cw_knows_contexts())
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
	if (!CW_STREAM)
		return cw_left_out(CW_STREAM);
	return cw_lock() ?: cw_unlock(start());
}

int cw_stream_stop(void)
{
	int error;

	/* Holding the rings would leave a gap in a trace that is not being streamed. */
	if (cw_system.port && !cw_is_streaming())
		return 0;
	error = cw_reading_begin();
	if (error)
		return error;
	if (cw_is_streaming())
		cw_send_trace(cw_write, true);
	return cw_reading_end(0);
}
