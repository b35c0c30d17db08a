/* send.c: the calls that dump this boot's trace, or the last one's. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/wait.h"
#include "format/chunk.h"
#include "record/hold.h"
#include "record/dump.h"
#include "record/reader.h"
#include "record/recording.h"
#include "record/retain.h"
#include "record/send.h"
#include "record/handover.h"
#include "record/validate.h"

#define QUIET_MS 1

struct cw_chunk cw_command_chunk;

uint32_t cw_next_dump_id(void)
{
	return (uint32_t)cw_clock() + cw_load(&cw_recording.dumps);
}

bool cw_has_trace(void)
{
	cw_for_each_ring(cw_system.header, ring) {
		if (cw_ring_newest_end(ring) || cw_ring_tallies(ring))
			return true;
	}
	return cw_peek(&cw_recording.sources) || cw_is_streaming() ||
	       (CW_COVER && cw_peek(&cw_findings.covered));
}

static bool is_closed(const struct cw_ring *ring)
{
	/* [ring-found-closed] Pairs with the exchange in cw_ring_close(). */
	return !cw_load_acquire(&ring->is_open);
}

/*
 * The trampolines commit a record without a barrier, and a hook or a crash cannot ask for one by
 * IPI. But a CPU that is still tracing closes its ring at its next event, which orders all that it
 * wrote. One that makes no event for QUIET_MS has no store still on its way.
 */
void cw_readers_to_frozen_end(const struct cw_dump *dump)
{
	uintptr_t irq = cw_irq_save();
	const struct cw_ring *own = cw_this_cpu()->ring;
	struct cw_wait wait;

	cw_for_each_ring(dump->header, ring)
		cw_reader_to_end(ring, cw_dump_reader(dump, ring));
	cw_irq_restore(irq);
	if (!CW_SMP)
		return;

	wait = cw_wait_begin_ms(QUIET_MS);
	cw_for_each_ring(dump->header, ring) {
		/* [writers-awaited] */
		while (ring != own && !is_closed(ring) && cw_wait_more(&wait))
			continue;
		if (is_closed(ring))
			cw_reader_to_end(ring, cw_dump_reader(dump, ring));
	}
}

static void send_whole(const struct cw_dump *dump)
{
	if (!cw_dump_is_of_stream(dump))
		cw_chunks_start(dump->chunk, cw_next_dump_id(), 0);
	cw_store(&cw_recording.dumps, cw_recording.dumps + 1);
	cw_dump_all(dump);
}

void cw_send_trace(cw_writer *write, bool rings_are_held)
{
	CW_DECLARE_CHUNK(chunk, &cw_command_chunk);
	struct cw_dump dump = cw_dump_of_this_boot(chunk, write);

	cw_assert_locked();
	/* The stream ends first, so that a crash from here on starts a dump of its own. */
	if (cw_is_streaming()) {
		dump.was_streamed = cw_stream_has_sent;
		cw_store(&cw_recording.is_streaming, false);
	}
	/* With one CPU, a frozen ring stands as still as a held one. */
	if (rings_are_held || !CW_SMP)
		cw_readers_to_end(dump.header);
	else
		cw_readers_to_frozen_end(&dump);
	send_whole(&dump);
}

int cw_dump(void)
{
	int error = cw_reading_begin();

	if (error)
		return error;
	cw_send_trace(cw_write, true);
	return cw_reading_end(0);
}

static int check_previous(void)
{
	struct cw_header *previous = cw_previous_header();

	if (!cw_system.port->buffer_is_retained)
		return cw_fail(CW_EUNSUPPORTED, "this firmware's buffer does not outlive a reset");
	if (cw_refuse_in_stream())
		return CW_EBUSY;
	if (!previous || !cw_header_is_valid(previous))
		return cw_fail(CW_ENOMATCH, "no earlier boot left a trace with a sound header");

	cw_for_each_ring(previous, ring) {
		if (!cw_ring_is_valid(ring) || !cw_ring_is_inside(ring, previous))
			return cw_fail(CW_EUNEXPECTED, "the last boot's buffers are damaged, or "
						       "`buffer` took them out of retained RAM");
	}
	return 0;
}

static int send_previous(void)
{
	CW_DECLARE_CHUNK(chunk, &cw_command_chunk);
	struct cw_dump dump = cw_dump_of_this_boot(chunk, cw_write);
	int error = check_previous();

	if (error)
		return error;
	dump.header = cw_previous_header();
	dump.system = NULL;
	cw_readers_to_end(dump.header);
	send_whole(&dump);
	return 0;
}

int cw_dump_previous(void)
{
	int error;

	if (!CW_RETENTION)
		return cw_left_out(CW_RETENTION);
	/* Also before the rings are held, so that a refusal leaves no gap in this boot's trace. */
	error = cw_lock() ?: cw_unlock(check_previous());
	if (error)
		return error;
	return cw_reading_begin() ?: cw_reading_end(send_previous());
}

struct cw_dump cw_dump_of_this_boot(struct cw_chunk *chunk, cw_writer *write)
{
	chunk->write = write;
	chunk->before_line = cw_system.port->feed_watchdog;
	return (struct cw_dump){
		.chunk = chunk,
		.header = cw_system.header,
		.system = &cw_system,
		.threads_any = cw_threads_any,
#if CW_FINDINGS
		.findings = &cw_findings,
#endif
		.now = CW_CONSOLE ? cw_clock() : 0,
	};
}
