/*
 * output.c: takes the place of the console, which is too slow for hours of dumps. It checks that
 * their lines are whole and in order, and keeps nothing.
 */
#define _GNU_SOURCE
#include "base/system.h"
#include "format/wire.h"
#include "soak.h"

#define BASE64_BITS	6
#define LINES_PER_YIELD 16

static const struct cw_port *real_port;
static struct cw_port diverted_port;

/* Dumps and streams are sent under the command lock. */
static uint64_t next_sequence;
static long lines_checked;

/* It has no site, like its callees, since a trigger's dump comes from inside a hook. */
CW_NOTRACE static size_t decode(const char *text, uint8_t bytes[CW_CHUNK_MAX])
{
	static const char digits[] = CW_BASE64_DIGITS;
	static uint8_t values[UINT8_MAX + 1];
	unsigned bits = 0;
	unsigned held = 0;
	size_t size = 0;

	for (size_t i = 0; !lines_checked && digits[i]; i++)
		values[(uint8_t)digits[i]] = (uint8_t)i;
	for (; *text != CW_CHUNK_CLOSE; text++) {
		bits = bits << BASE64_BITS | values[(uint8_t)*text];
		held += BASE64_BITS;
		if (held >= 8) {
			CHECK(size < CW_CHUNK_MAX);
			held -= 8;
			bytes[size++] = (uint8_t)(bits >> held);
		}
	}
	return size;
}

CW_NOTRACE static uint64_t take_number(const uint8_t **next)
{
	uint64_t number = 0;
	unsigned shift = 0;

	do {
		number |= (uint64_t)(**next & 0x7f) << shift;
		shift += 7;
	} while (*(*next)++ & 0x80);
	return number;
}

CW_NOTRACE static void check_chunk(const char *text)
{
	uint8_t bytes[CW_CHUNK_MAX] = { 0 };
	size_t size = decode(text, bytes);
	const uint8_t *next = bytes + CW_CHUNK_LENGTH_SIZE;
	uint64_t sequence;
	uint32_t crc;

	CHECK(size > CW_CHUNK_CRC_SIZE && size == (size_t)(bytes[0] | bytes[1] << 8));
	__builtin_memcpy(&crc, bytes + size - sizeof(crc), sizeof(crc));
	CHECK_EQUAL(cw_crc32(bytes, size - sizeof(crc)), crc);

	CHECK_EQUAL(take_number(&next), CW_DUMP_VERSION);
	take_number(&next); /* the dump's id */
	sequence = take_number(&next);
	CHECK_EQUAL(sequence, next_sequence);
	next_sequence = take_number(&next) == CW_CHUNK_END ? 0 : sequence + 1;
	lines_checked++;
}

CW_NOTRACE static void write_polled(const char *text, size_t length)
{
	if (length > strlen(CW_CHUNK_OPEN) && text[0] == CW_CHUNK_OPEN[0])
		check_chunk(text + strlen(CW_CHUNK_OPEN));
}

/* Like the real one, it has a site, and sometimes lets other threads run. */
static void write_lines(const char *text, size_t length)
{
	static atomic_uint lines;

	write_polled(text, length);
	if (++lines % LINES_PER_YIELD == 0)
		real_port->yield();
}

/* Before other threads start. */
void divert_output(void)
{
	real_port = cw_system.port;
	diverted_port = *real_port;
	diverted_port.write = write_lines;
	diverted_port.write_polled = write_polled;
	cw_system.port = &diverted_port;
}

long restore_output(void)
{
	cw_system.port = real_port;
	return lines_checked;
}

static ssize_t discard(void *cookie, const char *text, size_t length)
{
	(void)cookie;
	(void)text;
	return (ssize_t)length;
}

/* The kernel's commands print their errors there. Each thread has its own `stdout`. */
void divert_stdout(void)
{
	stdout = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = discard });
	CHECK(stdout);
}
