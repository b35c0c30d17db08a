/*
 * dumps.c: decodes the input as a dump of $FUZZ_IMAGE. Text is taken as a capture. After a zero
 * byte come chunks, each behind two bytes of length, which get the checksums that chance would not.
 */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "model/calls.h"
#include "fuzz.h"

#define LENGTH_SIZE 2
#define CRC_SIZE    4

static struct image image;
static jmp_buf refused;

static bool is_decoding;

_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);

/* The tool refuses a dump by exiting. */
void __wrap_exit(int status)
{
	if (is_decoding)
		longjmp(refused, 1);
	__real_exit(status);
}

static char *put_line(char *to, const uint8_t *content, size_t size)
{
	uint8_t frame[CW_CHUNK_MAX];
	uint16_t length = (uint16_t)(LENGTH_SIZE + size + CRC_SIZE);
	g_autofree char *digits = NULL;
	uint32_t crc;

	memcpy(frame, &length, LENGTH_SIZE);
	memcpy(frame + LENGTH_SIZE, content, size);
	crc = (uint32_t)crc32(0, frame, length - CRC_SIZE);
	memcpy(frame + length - CRC_SIZE, &crc, CRC_SIZE);

	digits = g_base64_encode(frame, length);
	return to + sprintf(to, CW_CHUNK_OPEN "%.*s$\n", (int)strcspn(digits, "="), digits);
}

static struct bytes capture_of(const uint8_t *input, size_t size)
{
	char *text = g_malloc0_n(size + 1, 16);
	char *end = text;

	if (!size || *input)
		return (struct bytes){ memcpy(text, input, size), size };
	for (size_t at = 1; at + LENGTH_SIZE <= size;) {
		size_t length = input[at] | input[at + 1] << 8;

		at += LENGTH_SIZE;
		if (length > size - at || length > CW_CHUNK_MAX - LENGTH_SIZE - CRC_SIZE)
			break;
		end = put_line(end, input + at, length);
		at += length;
	}
	return (struct bytes){ (uint8_t *)text, (size_t)(end - text) };
}

static void check_event(const struct event *event, void *dump)
{
	MUST(event->function <= dump_nameless(dump) && event->depth <= MAX_DEPTH);
	MUST(strlen(dump_thread_name(dump, event->thread)) < CW_NAME_SIZE);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
	(void)count;
	(void)arguments;
	image_open(&image, getenv("FUZZ_IMAGE"));
	image_find_files(&image);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	static struct dump dump;
	struct bytes text = capture_of(input, size);

	is_decoding = true;
	if (!setjmp(refused)) {
		dump_read(&dump, &image, text, "input", 0);
		replay_calls(&dump, NO_LIMITS, check_event, &dump);
	}
	is_decoding = false;
	dump_free(&dump);
	g_free(text.data);
	return 0;
}
