/* capture.c: picks one dump out of a log. */
#include <elf.h>
#include <glib.h>
#include <string.h>

#include "base/array.h"
#include "base/files.h"
#include "base/message.h"
#include "capture/capture.h"

#define BODIES_BLOCK 65536

struct choice {
	struct capture *capture;
	unsigned wanted;
	unsigned dumps;
	struct chunk previous;
};

struct bytes read_bytes(struct reader *reader)
{
	uint64_t size = read_number(reader);
	struct bytes bytes = { (uint8_t *)reader->next, size };

	if (size > (size_t)(reader->end - reader->next)) {
		reader->overrun = true;
		bytes.size = 0;
	}
	reader->next += bytes.size;
	return bytes;
}

static void keep_chunk(struct capture *capture, struct chunk chunk)
{
	size_t size = (size_t)(chunk.body.end - chunk.body.next);

	if (chunk.type == CW_CHUNK_RECORDS && chunk.digits) {
		chunk.body = (struct reader){ NULL, NULL, false };
	} else {
		chunk.body.next = (uint8_t *)g_string_chunk_insert_len(
			capture->bodies, (const char *)chunk.body.next, (gssize)size);
		chunk.body.end = chunk.body.next + size;
	}
	g_array_append_val(capture->chunks, chunk);
}

static void take_chunk(const struct chunk *chunk, void *context)
{
	struct choice *choice = context;
	struct capture *capture = choice->capture;
	const struct chunk *previous = &choice->previous;

	if (!choice->dumps || chunk->version != previous->version ||
	    chunk->dump_id != previous->dump_id || chunk->sequence < previous->sequence) {
		choice->dumps++;
		if (!choice->wanted) {
			g_array_set_size(capture->chunks, 0);
			g_string_chunk_clear(capture->bodies);
		}
	} else if (chunk->sequence == previous->sequence) {
		return;
	}
	choice->previous = *chunk;
	if (!choice->wanted || choice->wanted == choice->dumps) {
		keep_chunk(capture, *chunk);
		capture->missing = chunk->sequence + 1 - capture->chunks->len;
	}
}

/* CI services hand out logs as gzip or zip. Two bytes of magic alone could be line noise. */
static bool is_compressed(struct bytes text)
{
	return text.size > 4 &&
	       (!memcmp(text.data, "\x1f\x8b\x08", 3) || !memcmp(text.data, "PK\3\4", 4));
}

void capture_read(struct capture *capture, struct bytes text, const char *path, unsigned which)
{
	struct choice choice = { .capture = capture, .wanted = which };
	uint64_t version;
	bool saw_lines;

	if (text.size >= SELFMAG && !memcmp(text.data, ELFMAG, SELFMAG))
		die("%s is an ELF file; the image comes first, then the log", path);
	if (is_compressed(text))
		die("%s is compressed; unpack it, as with `zcat %s | callwake VERB IMAGE.elf -`",
		    path, path);
	*capture = (struct capture){ .chunks = array_new(struct chunk),
				     .bodies = g_string_chunk_new(BODIES_BLOCK) };
	saw_lines = find_chunks(text, take_chunk, &choice);

	if (!choice.dumps && saw_lines)
		die("every line of the dump in %s is damaged; check the baud rate", path);
	if (!choice.dumps)
		die("%s holds no dump; give the firmware the `dump` command", path);
	if (!capture->chunks->len)
		die("%s holds only %u dump%s; --dump counts from 1", path, choice.dumps,
		    choice.dumps == 1 ? "" : "s");
	version = g_array_index(capture->chunks, struct chunk, 0).version;
	if (!version || version > CW_DUMP_VERSION)
		die("%s holds a dump in format %lu, and this callwake reads 1 to %u; update it",
		    path, version, CW_DUMP_VERSION);
	if (choice.dumps > 1 && !which)
		warn("%s holds %u dumps; reading the last. --dump N chooses another, from 1.", path,
		     choice.dumps);
}

void capture_free(struct capture *capture)
{
	if (capture->chunks)
		g_array_unref(capture->chunks);
	if (capture->bodies)
		g_string_chunk_free(capture->bodies);
}
