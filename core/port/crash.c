/*
 * crash.c: gets the trace out after a fault.
 *
 * Other CPUs may run on, and one may hold the command lock in the middle of a dump or a stream.
 * So a crash has a chunk and readers of its own, and takes the console away from them.
 */
#include <callwake.h>

#include "base/atomic.h"
#include "base/turnstile.h"
#include "base/memory.h"
#include "base/print.h"
#include "base/system.h"
#include "format/chunk.h"
#include "record/dump.h"
#include "record/ring.h"
#include "record/send.h"
#include "record/handover.h"

void cw_crash(const char *cause, uintptr_t pc)
{
	struct cw_cpu *cpu;
	uintptr_t irq;

	if (!cw_system.port)
		return;
	cw_store(&cw_system.crashed, true);
	irq = cw_irq_save();
	cpu = cw_this_cpu();
	if (cpu->lanes) {
		/* The fault may lie in a hook, so none runs on this thread again. */
		cpu->thread->in_callback = true;
		cw_add_masked(&cpu->thread->hook_depth, 1);
		cpu->thread->silent = false;
		cw_ring_catch_up(cpu);
		if (cw_ring_note(cpu, CW_NOTE_CRASH, 0, (uint32_t)pc))
			cw_ring_add_text(cpu, cause);
	}
	cw_freeze();
	cw_irq_restore(irq);
}

/* With one CPU, a command that was under way never goes on, and so its chunk is free. */
__attribute__((unused)) static struct cw_chunk *crash_chunk(void)
{
	static struct cw_chunk own;

	return CW_SMP ? &own : &cw_command_chunk;
}

static void dump_through(cw_writer *write)
{
	CW_DECLARE_CHUNK(chunk, crash_chunk());
	/* [crash-chunk] */
	struct cw_dump dump = cw_dump_of_this_boot(chunk, write);

	/* [crash-readers] */
	dump.after_crash = true;
	if (cw_is_streaming()) {
		dump.was_streamed = cw_stream_has_sent;
		cw_chunks_start(dump.chunk, cw_peek(&cw_command_chunk.dump_id),
				cw_peek(&cw_command_chunk.sequence));
	} else {
		cw_chunks_start(dump.chunk, cw_next_dump_id(), 0);
	}
	cw_readers_to_frozen_end(&dump);
	/* Whatever line was being written is no part of the dump. */
	write("\n", 1);
	cw_dump_all(&dump);
}

void cw_crash_dump(void)
{
	static unsigned has_begun;
	bool is_whole;

	if (!cw_system.port || cw_exchange(&has_begun, true))
		return;
	cw_store(&cw_system.crashed, true);
	/* [crash-enters] For good. While the turnstile is closed, the trace is being emptied. */
	is_whole = cw_turnstile_enter(&cw_lockless_readers);
	cw_freeze();
	if (!is_whole || !cw_has_trace())
		return;
	if (CW_SMP) {
		dump_through(cw_console_take());
	} else {
		/* Nothing else keeps a preempted command away from the chunk and the console. */
		uintptr_t irq = cw_irq_save();

		dump_through(cw_console_take());
		cw_irq_restore(irq);
	}
}
