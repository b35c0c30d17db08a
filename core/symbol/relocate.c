/*
 * relocate.c: follows a boot loader that has copied itself to another address.
 *
 * Its calls are relative, so the copy's sites work at once. But the copy's pointers still lead to
 * the old rings and the old thread, and records have gone on there. So those are copied again.
 */
#include "base/cpus.h"
#include "base/error.h"
#include "base/findings.h"
#include "hook/set.h"
#include "patch/key.h"
#include "patch/log.h"
#include "record/buffer.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "symbol/deferred.h"
#include "symbol/relocate.h"

#if CW_RELOCATION

#define SHIFT(shift, pointer) ((pointer) = (void *)cw_shifted(shift, (uintptr_t)(pointer)))

static bool is_followed(const struct cw_hook *subscriber, uintptr_t distance)
{
	return (uintptr_t)subscriber + distance == (uintptr_t)&cw_hook_nobody ||
	       subscriber == cw_recorder_hook(CW_RECORDER_FUNCTION) ||
	       subscriber == cw_recorder_hook(CW_RECORDER_GRAPH);
}

static int check_move(const struct cw_port *port, uintptr_t distance)
{
	const struct cw_cpu *cpu = cw_system.cpus;
	bool has_more = cw_recording.sources & ~(CW_RECORDER_BOTH | CW_SOURCE_MARKS) ||
			cw_recording.is_streaming || cw_text_log_is_on() || cw_system.mappings ||
			(CW_COVER && cw_findings.covered);

	if (cpu->next || cw_system.threads != &cpu->first_thread || cpu->first_thread.next)
		return cw_fail(CW_EUNSUPPORTED,
			       "the image has moved, which needs one CPU and no added thread");
	for (size_t i = 0; i < cw_ranges[0].site_count; i++)
		has_more |= !is_followed(cw_site_subscriber(&cw_image.sites[i]), distance);
	if (has_more)
		return cw_fail(CW_EUNSUPPORTED,
			       "the image has moved, with more on than `function`, "
			       "`graph` and marks");
	if (port->buffer_size < cw_system.port->buffer_size ||
	    (port->buffer_is_retained && port->buffer != cw_system.port->buffer))
		return cw_fail(CW_EINVAL, "port.buffer cannot shrink, nor move if it is retained");
	return 0;
}

/* Returns how it has moved. */
static struct cw_shift move_buffer(const struct cw_port *port)
{
	struct cw_header *header = cw_system.header;
	struct cw_shift shift = { (uintptr_t)header, (size_t)header->is.size, 0 };
	uintptr_t buffer = (uintptr_t)port->buffer;

	if (shift.from - buffer >= port->buffer_size) {
		shift.distance = buffer + -buffer % CW_CACHE_LINE - shift.from;
		SHIFT(&shift, cw_system.header);
		__builtin_memcpy(cw_system.header, header, shift.size);
	}
	cw_for_each_ring(cw_system.header, ring) {
		SHIFT(&shift, ring->start);
		SHIFT(&shift, ring->next);
		SHIFT(&shift, ring->limit);
		SHIFT(&shift, ring->end);
	}
	return shift;
}

static void move_cpu(const struct cw_shift *buffer, const struct cw_shift *text)
{
	struct cw_cpu *old = cw_system.cpus;
	struct cw_cpu *cpu = cw_this_cpu();
	struct cw_thread *thread = &cpu->first_thread;
	struct cw_shift shift = { (uintptr_t)old, sizeof(*old), (uintptr_t)cpu - (uintptr_t)old };

	if (cpu != old)
		__builtin_memcpy(thread, &old->first_thread,
				 sizeof(*cpu) - offsetof(struct cw_cpu, first_thread));
	cw_system.cpus = cpu;
	cw_system.threads = thread;
	cpu->thread = thread;
	cpu->previous_thread = NULL;
	SHIFT(buffer, cpu->lanes);
	SHIFT(buffer, cpu->ring);
	SHIFT(buffer, thread->remembered);
	SHIFT(&shift, thread->bottom);
	SHIFT(&shift, thread->top);
	SHIFT(&shift, thread->last);
	for (struct cw_frame *frame = thread->top; frame > thread->bottom; frame--) {
		if (cw_frame_sp(frame))
			frame->site = cw_shifted(text, frame->site);
	}
}

/* A record has only the low bits of an address, which may be shifted, and a kind below them. */
static void move_address(const struct cw_shift *text, uint32_t *word, unsigned shift)
{
	if (cw_widen(*word, shift, text->from) - text->from <= text->size)
		*word += (uint32_t)(text->distance << shift);
}

static void move_record(const struct cw_shift *text, struct cw_slot *slot)
{
	const unsigned with_sites = 1 << CW_NOTE_UNHOOKED | 1 << CW_NOTE_UNWOUND |
				    1 << CW_NOTE_LATE_EXIT | 1 << CW_NOTE_TRIGGER;
	bool has_site = (uint64_t)with_sites >> cw_note_type(slot) & 1;
	bool is_frame =
		cw_slot_is_note(slot, CW_NOTE_STACK) && cw_note_value(slot) == CW_STACK_FRAME;

	if (cw_slot_kind(slot) != CW_KIND_NOTE) {
		move_address(text, &slot->what, CW_SITE_SHIFT);
		if (cw_slot_kind(slot) != CW_KIND_EXIT)
			move_address(text, &slot->detail, 0);
	} else if (has_site || is_frame) {
		move_address(text, &slot->detail, has_site * CW_SITE_SHIFT);
	}
}

static void move_header(const struct cw_port *port, const struct cw_shift *text)
{
	struct cw_header *header = cw_system.header;

	cw_for_each_ring(header, ring) {
		for (struct cw_slot *slot = ring->start;
		     slot < (ring->laps ? ring->end : ring->next); slot++)
			move_record(text, slot);
	}
	header->is.address = (uintptr_t)header;
	header->is.text_start += text->distance;
	header->is.system = (uintptr_t)&cw_system;
	cw_header_take_rate(header, port);
}

static int move_subscribers(uintptr_t distance)
{
	int error = 0;

	cw_deferred_follow_move(distance);
	cw_recorders_follow_move(distance);
	cw_for_each_site(site) {
		uintptr_t subscriber = (uintptr_t)cw_site_subscriber(site) + distance;

		error = error ?: cw_text_write(cw_site_pointer(site), subscriber, CW_POINTER_SIZE);
	}
	return error;
}

int cw_follow_move(const struct cw_port *port)
{
	struct cw_range *image = &cw_ranges[0];
	const struct cw_shift text = { image->start, image->size,
				       (uintptr_t)cw_image.text_start - image->start };
	int error = check_move(port, text.distance);
	struct cw_shift buffer;

	/* The firmware can run on untraced. */
	if (error) {
		cw_restore_text(port);
		return error;
	}
	cw_system.port = port;
	if (cw_system.rates)
		cw_system.rates = (const void *)((uintptr_t)cw_system.rates + text.distance);
	cw_describe_image(image, port);
	image->sites = cw_image.sites;
	buffer = move_buffer(port);
	move_cpu(&buffer, &text);
	move_header(port, &text);
	cw_keys_follow_move(&text);
	return move_subscribers(text.distance);
}

int cw_follow_move_unasked(void)
{
	uintptr_t start = cw_ranges[0].start;
	uintptr_t distance = (uintptr_t)cw_image.text_start - start;
	uintptr_t port = (uintptr_t)cw_system.port;
	uintptr_t irq;
	int error;

	/* All between the text and the library's own variables has moved with them. */
	if (port < start || port + distance > (uintptr_t)&cw_system)
		return 0;
	irq = cw_irq_save();
	error = cw_follow_move((const struct cw_port *)(port + distance));
	cw_irq_restore(irq);
	return error;
}

#endif
