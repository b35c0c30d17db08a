/*
 * dumps.c: decodes the input as a dump of $FUZZ_IMAGE. Text is taken as a capture. After a zero
 * byte come chunks, each behind two bytes of length, which get the checksums that chance would not.
 */
#include <setjmp.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "model/calls.h"
#include "fuzz.h"

#define LENGTH_SIZE 2
#define CRC_SIZE    4

static struct image image;
static jmp_buf refused;

/* The tool leaves its memory to its exit, so here that is kept track of. */
static struct block {
	struct block *next;
	void *memory;
} *blocks;
static bool is_decoding;

void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);
void __real_free(void *memory);
_Noreturn void __real_exit(int status);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_reallocarray(void *memory, size_t count, size_t size);
void __wrap_free(void *memory);
_Noreturn void __wrap_exit(int status);

static void *remember(void *memory)
{
	if (is_decoding) {
		struct block *block = malloc(sizeof(*block));

		*block = (struct block){ blocks, memory };
		blocks = block;
	}
	return memory;
}

static void forget(const void *memory)
{
	for (struct block *block = blocks; block; block = block->next) {
		if (block->memory == memory)
			block->memory = NULL;
	}
}

void *__wrap_calloc(size_t count, size_t size)
{
	return remember(__real_calloc(count, size));
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size)
{
	forget(memory);
	return remember(__real_reallocarray(memory, count, size));
}

void __wrap_free(void *memory)
{
	forget(memory);
	__real_free(memory);
}

void __wrap_exit(int status)
{
	if (is_decoding)
		longjmp(refused, 1);
	__real_exit(status);
}

static void free_all(void)
{
	while (blocks) {
		struct block *block = blocks;

		blocks = block->next;
		__real_free(block->memory);
		__real_free(block);
	}
}

static char *put_line(char *to, const uint8_t *content, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t frame[CW_CHUNK_MAX + 1] = { 0 };
	uint16_t length = (uint16_t)(LENGTH_SIZE + size + CRC_SIZE);
	uint32_t crc;

	memcpy(frame, &length, LENGTH_SIZE);
	memcpy(frame + LENGTH_SIZE, content, size);
	crc = (uint32_t)crc32(0, frame, length - CRC_SIZE);
	memcpy(frame + length - CRC_SIZE, &crc, CRC_SIZE);

	to = stpcpy(to, CW_CHUNK_OPEN);
	for (size_t bit = 0; bit < (size_t)8 * length; bit += 6)
		*to++ = digits[(frame[bit / 8] << 8 | frame[bit / 8 + 1]) >> (10 - bit % 8) & 63];
	return stpcpy(to, "$\n");
}

static struct bytes capture_of(const uint8_t *input, size_t size)
{
	char *text = allocate(size + 1, 16);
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

	memset(&dump, 0, sizeof(dump));
	is_decoding = true;
	if (!setjmp(refused)) {
		dump_read(&dump, &image, capture_of(input, size), "input");
		replay_calls(&dump, check_event, &dump);
	}
	is_decoding = false;
	free_all();
	return 0;
}
