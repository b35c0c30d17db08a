/* rtt.c: one channel each way, laid out as the tools for SEGGER's Real-Time Transfer expect. */
#include <callwake/rtt.h>

#include "base/system.h"
#include "base/wait.h"

#if CW_MICROCONTROLLER

#ifndef CW_RTT_UP_SIZE
#define CW_RTT_UP_SIZE 512
#endif

/* OpenOCD drops the input that does not fit, so this is the longest line that can be sent. */
#define DOWN_SIZE 128

#define WAITS_WHEN_FULL 2
#define PATIENCE_MS	1000

/* It is empty when the offsets are equal. Each side writes only its own offset. */
struct channel {
	const char *name;
	char *buffer;
	uint32_t size;
	volatile uint32_t written;
	volatile uint32_t read;
	uint32_t flags;
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name that probe-rs looks for */
struct {
	volatile char id[16];
	uint32_t up_count;
	uint32_t down_count;
	struct channel up;
	struct channel down;
} _SEGGER_RTT;

static size_t dropped;

static bool has_given_up; /* on the host, which has read nothing since */

void cw_rtt_start(void)
{
	/* Backwards, so that a search of memory finds nothing but a whole block. */
	static const char id[] = "TTR REGGES";
	static char up[CW_RTT_UP_SIZE];
	static char down[DOWN_SIZE];
	const size_t length = sizeof(id) - 1;

	_SEGGER_RTT.up_count = 1;
	_SEGGER_RTT.down_count = 1;
	_SEGGER_RTT.up = (struct channel){ "Terminal", up, sizeof(up), .flags = WAITS_WHEN_FULL };
	_SEGGER_RTT.down = (struct channel){ "Terminal", down, .size = sizeof(down) };
	/* [rtt-block-filled] The block before its id; pairs with the debugger's search. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	for (size_t i = 0; i < length; i++)
		_SEGGER_RTT.id[length - 1 - i] = id[i];
}

static uint32_t after(const struct channel *channel, uint32_t offset)
{
	return offset + 1 < channel->size ? offset + 1 : 0;
}

/* Only the library's clock can bound a wait, so there is none before cw_start(). */
static bool await_room(const struct channel *up)
{
	uint32_t full_at = after(up, up->written);
	struct cw_wait wait;

	if (up->read != full_at) {
		has_given_up = false;
		return true;
	}
	if (has_given_up || !cw_system.port)
		return false;
	wait = cw_wait_begin_ms(PATIENCE_MS);
	while (up->read == full_at && !has_given_up)
		has_given_up = !cw_wait_more(&wait);
	return !has_given_up;
}

void cw_rtt_write(const char *text, size_t length)
{
	struct channel *up = &_SEGGER_RTT.up;

	for (; length && up->size && await_room(up); length--) {
		up->buffer[up->written] = *text++;
		/* [rtt-byte-written] Before its offset; pairs with the debugger's reads. */
		__atomic_thread_fence(__ATOMIC_RELEASE);
		up->written = after(up, up->written);
	}
	dropped += length;
}

size_t cw_rtt_dropped(void)
{
	return dropped;
}

int cw_rtt_get(void)
{
	struct channel *down = &_SEGGER_RTT.down;
	unsigned char character;

	if (down->read == down->written)
		return -1;
	/* [rtt-byte-found] The offset before its byte; pairs with the debugger's writes. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	character = (unsigned char)down->buffer[down->read];
	/* [rtt-byte-read] Before its room is freed; pairs with the debugger's look at `read`. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	down->read = after(down, down->read);
	return character;
}

#endif
