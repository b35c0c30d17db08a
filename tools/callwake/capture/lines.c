/*
 * lines.c: recovers chunks from whatever a terminal, a logger or a paste has made of their lines.
 * A chunk states its length and has a checksum, so any guess at what to leave out can be tested.
 */
#include <ctype.h>
#include <glib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/files.h"
#include "base/message.h"
#include "capture/capture.h"
#include "format/wire.h"

#define ESCAPE	      '\x1b'
#define OPEN_SIZE     (sizeof(CW_CHUNK_OPEN) - 1)
#define MAX_DIGITS    (CW_CHUNK_MAX / 3 * 4)
#define LENGTH_DIGITS 3
#define MAX_SPREAD    (64 * 1024ul) /* of one chunk and the output that cuts into it */

#define MIN_PIECE   12 /* digits; a shorter run is taken for a word of other output */
#define MAX_PIECES  32
#define FEW_PIECES  5
#define MAX_GUESSES 1024 /* each has one chance in 2^32 of passing the checksum wrongly */

/* How much of each line after a chunk's first is the chunk's. */
enum wrapping {
	WHOLE_LINES,
	AFTER_PREFIX, /* as wide as that of the first line */
	LAST_WORDS,
	WRAPPINGS,
};

/* A run of digits. Other output that cut in after it may have added its first word. */
struct piece {
	const char *start;
	size_t size;
	bool ends_line;
};

/* The pieces that may make up one line, and the digits of the guess that is being built. */
struct reassembly {
	struct piece pieces[MAX_PIECES];
	size_t count;
	unsigned work; /* bounds the search: a step costs 1, and testing a guess MAX_PIECES */
	char digits[MAX_DIGITS + 1];
};

struct scan {
	chunk_taker *take;
	void *context;
	bool saw_lines;
	char joined[MAX_SPREAD + 1];
};

static bool is_digit(char c)
{
	return g_ascii_isalnum(c) || c == '+' || c == '/';
}

static size_t count_digits(const char *text)
{
	size_t count = 0;

	while (count < MAX_DIGITS && is_digit(text[count]))
		count++;
	return count;
}

/* Skips anything that is no digit, and returns how many bytes it made. */
static size_t decode_base64(const char *digits, size_t count, uint8_t *bytes)
{
	int state = 0;
	unsigned save = 0;
	size_t size = g_base64_decode_step(digits, count, bytes, &state, &save);

	/* A dump leaves the padding out, and GLib waits for it. */
	return size + g_base64_decode_step("===", -count % 4, bytes + size, &state, &save);
}

/* How many digits the chunk says that it has; 0 if that cannot be. */
static size_t stated_digits(const char *digits)
{
	uint8_t length[LENGTH_DIGITS];
	size_t size;

	if (decode_base64(digits, LENGTH_DIGITS, length) != CW_CHUNK_LENGTH_SIZE)
		return 0;
	size = length[0] | (size_t)length[1] << 8;
	if (size <= CW_CHUNK_LENGTH_SIZE + CW_CHUNK_CRC_SIZE || size > CW_CHUNK_MAX)
		return 0;
	return (4 * size + 2) / 3;
}

/* Of a chunk whose bytes, up to its checksum, are in `room`. */
static void read_head(const uint8_t *room, size_t size, struct chunk *chunk)
{
	chunk->body = (struct reader){ room + CW_CHUNK_LENGTH_SIZE, room + size, false };
	chunk->version = read_number(&chunk->body);
	chunk->dump_id = read_number(&chunk->body);
	chunk->sequence = read_number(&chunk->body);
	chunk->type = read_number(&chunk->body);
	chunk->digits = NULL;
}

static bool decode_digits(const char *digits, size_t available, uint8_t room[CW_CHUNK_MAX],
			  struct chunk *chunk)
{
	size_t count = available >= LENGTH_DIGITS ? stated_digits(digits) : 0;
	size_t size = count * 3 / 4;
	uint32_t crc;

	if (!count || count > available || decode_base64(digits, count, room) != size)
		return false;
	size -= CW_CHUNK_CRC_SIZE;
	memcpy(&crc, room + size, sizeof(crc));
	if (crc32(0, room, (unsigned)size) != GUINT32_FROM_LE(crc))
		return false;
	read_head(room, size, chunk);
	return true;
}

bool decode_line(const char *digits, uint8_t room[CW_CHUNK_MAX], struct chunk *chunk)
{
	return decode_digits(digits, strnlen(digits, MAX_DIGITS), room, chunk);
}

struct reader chunk_body(const struct chunk *chunk, uint8_t room[CW_CHUNK_MAX])
{
	struct chunk again = *chunk;
	size_t size;

	if (chunk->body.next)
		return chunk->body;
	size = decode_base64(chunk->digits, stated_digits(chunk->digits), room);
	if (size < CW_CHUNK_LENGTH_SIZE + CW_CHUNK_CRC_SIZE)
		die("the log changed while it was being read");
	read_head(room, size - CW_CHUNK_CRC_SIZE, &again);
	return again.body;
}

static bool try_digits(struct scan *scan, const char *digits)
{
	uint8_t room[CW_CHUNK_MAX];
	struct chunk chunk;

	if (!decode_line(digits, room, &chunk))
		return false;
	scan->take(&chunk, scan->context);
	return true;
}

/* Tries each start of `head` that would make a whole chunk with an end of `tail`. */
static bool try_splices(struct scan *scan, const char *head, size_t head_size, const char *end,
			size_t tail_size)
{
	size_t stated = head_size >= LENGTH_DIGITS ? stated_digits(head) : 0;
	char digits[MAX_DIGITS + LENGTH_DIGITS + 1];

	for (size_t tail = 1; tail <= tail_size; tail++) {
		/* Where the cut is inside the length itself, the head does not tell its size. */
		const size_t sizes[] = { stated - tail, 0, 1, 2 };

		for (size_t i = 0; i < COUNT(sizes); i++) {
			size_t size = sizes[i];

			if (size > head_size || size + tail < LENGTH_DIGITS ||
			    size + tail > MAX_DIGITS)
				continue;
			memcpy(digits, head, size < LENGTH_DIGITS ? size : LENGTH_DIGITS);
			if (size < LENGTH_DIGITS)
				memcpy(digits + size, end - tail, LENGTH_DIGITS - size);
			if (stated_digits(digits) != size + tail)
				continue;
			memcpy(digits, head, size);
			memcpy(digits + size, end - tail, tail);
			digits[size + tail] = '\0';
			if (try_digits(scan, digits))
				return true;
		}
	}
	return false;
}

/*
 * For a line that other output cut into once. Joins `head` to the digits before each CW_CHUNK_CLOSE
 * in the text. `head` is "" if the cut was in the opening.
 */
static bool try_endings(struct scan *scan, const char *head, const char *text, const char *end)
{
	size_t head_size = count_digits(head);
	bool found = false;

	for (const char *close = text;
	     (close = memchr(close, CW_CHUNK_CLOSE, (size_t)(end - close))); close++) {
		size_t tail = 0;

		while (tail < MAX_DIGITS && close - tail > text && is_digit(*(close - tail - 1)))
			tail++;
		if (try_splices(scan, head, head_size, close, tail)) {
			found = true;
			head_size = 0;
		}
	}
	return found;
}

/* Tries each way to take `excess` digits off the ends of the pieces from `index` on. */
static bool try_cuts(struct scan *scan, struct reassembly *reassembly, size_t index, size_t length,
		     size_t excess)
{
	const struct piece *piece = &reassembly->pieces[index];
	bool is_last = index + 1 == reassembly->count;
	/* Of many pieces, one that ends its line was wrapped there, and has no foreign digits. */
	bool is_whole = is_last || (piece->ends_line && reassembly->count > FEW_PIECES);

	for (size_t cut = 0; cut <= (is_whole ? 0 : excess) && cut < piece->size; cut++) {
		size_t size = piece->size - cut;

		if (length + size > MAX_DIGITS)
			continue;
		if (reassembly->work >= MAX_GUESSES * MAX_PIECES)
			return false;
		reassembly->work += is_last && !excess ? MAX_PIECES : 1;
		memcpy(reassembly->digits + length, piece->start, size);
		reassembly->digits[length + size] = '\0';
		if (is_last ? !excess && try_digits(scan, reassembly->digits)
			    : try_cuts(scan, reassembly, index + 1, length + size, excess - cut))
			return true;
	}
	return false;
}

/* For a line that other output cut into several times, or that is wrapped around other lines. */
static void try_pieces(struct scan *scan, const char *text, const char *end)
{
	size_t stated = count_digits(text) >= LENGTH_DIGITS ? stated_digits(text) : 0;
	struct reassembly reassembly = { .count = 0 };
	size_t total = 0;

	for (const char *next = text; stated && next < end && reassembly.count < MAX_PIECES;
	     next++) {
		struct piece piece = { next, count_digits(next), false };

		if (!piece.size)
			continue;
		next += piece.size;
		piece.ends_line = next[strspn(next, " ")] == '\n';
		reassembly.pieces[reassembly.count++] = piece;
		/* Wrapping may have left the closing character on a line of its own. */
		if (total + piece.size >= stated &&
		    (*next == CW_CHUNK_CLOSE || total + piece.size == stated) &&
		    try_cuts(scan, &reassembly, 0, 0, total + piece.size - stated))
			return;
		if (piece.start == text || piece.size >= MIN_PIECE)
			total += piece.size;
		else
			reassembly.count--;
	}
}

static const char *skip_prefix(const char *line, const char *end, enum wrapping wrapping,
			       size_t prefix)
{
	if (wrapping == AFTER_PREFIX)
		return prefix < (size_t)(end - line) ? line + prefix : end;
	if (wrapping == WHOLE_LINES)
		return line;
	while (end > line && end[-1] == ' ')
		end--;
	while (end > line && (is_digit(end[-1]) || end[-1] == CW_CHUNK_CLOSE))
		end--;
	return end;
}

static size_t join_lines(struct scan *scan, const char *text, const char *end,
			 enum wrapping wrapping, size_t prefix)
{
	size_t length = 0;

	for (const char *line = text; line < end;) {
		const char *line_end = memchr(line, '\n', (size_t)(end - line)) ?: end;

		if (line > text)
			line = skip_prefix(line, line_end, wrapping, prefix);
		for (; line < line_end && length < MAX_SPREAD; line++) {
			if (*line != ' ')
				scan->joined[length++] = *line;
		}
		line = line_end + 1;
	}
	scan->joined[length] = '\0';
	return length;
}

/* What follows a whole chunk may hold others, whose openings were damaged. */
static void scan_after_chunk(struct scan *scan, const char *text, const char *end)
{
	if (text < end && memchr(text, CW_CHUNK_CLOSE, (size_t)(end - text)))
		try_endings(scan, "", scan->joined,
			    scan->joined + join_lines(scan, text, end, WHOLE_LINES, 0));
}

/*
 * [text, end) runs from after one CW_CHUNK_OPEN to the next. It may hold further chunks, whose own
 * openings were damaged.
 */
static void scan_segment(struct scan *scan, const char *text, const char *end, size_t prefix)
{
	const char *joined = scan->joined;

	if (try_digits(scan, text)) {
		scan_after_chunk(scan, text + stated_digits(text) + 1, end);
		return;
	}
	for (enum wrapping wrapping = 0; wrapping < WRAPPINGS; wrapping++) {
		const char *last = joined + join_lines(scan, text, end, wrapping, prefix);

		if (try_digits(scan, joined)) {
			try_endings(scan, "", joined + count_digits(joined), last);
			return;
		}
		if (try_endings(scan, joined, joined, last))
			return;
	}
	try_pieces(scan, text, end);
}

/* Returns the end of the control sequence whose ESC is at `at`, or `at` if it starts none. */
static size_t skip_sequence(struct bytes text, size_t at)
{
	size_t next = at + 1;

	while (next < text.size && !text.data[next])
		next++;
	/* `tput sgr0` sends ESC ( B. */
	if (next == text.size || (text.data[next] != '[' && text.data[next] != '('))
		return at;
	for (next++; next < text.size; next++) {
		uint8_t c = text.data[next];

		if (c && (c < '0' || c > '?'))
			return isalpha(c) ? next : at;
	}
	return at;
}

/* Drops all but printable ASCII and newlines, in place. That also turns UTF-16 into plain text. */
static char *keep_ascii(struct bytes text)
{
	char *out = (char *)text.data;

	for (size_t i = 0; i < text.size; i++) {
		uint8_t c = text.data[i];

		if ((c >= ' ' && c < 0x7f) || c == '\n')
			*out++ = (char)c;
		else if (c == '\t')
			*out++ = ' ';
		else if (c == ESCAPE)
			i = skip_sequence(text, i);
	}
	*out = '\0';
	return out;
}

/* For the text between two undamaged lines, which is mostly a newline and no more. */
static void recover_chunks(struct scan *scan, const char *raw, size_t size, bool follows_chunk)
{
	g_autofree char *start = NULL;
	const char *next;
	const char *lead;
	const char *end;

	if (follows_chunk && !memchr(raw, CW_CHUNK_CLOSE, size) &&
	    !memchr(raw, *CW_CHUNK_OPEN, size))
		return;
	start = g_malloc(size + 1);
	memcpy(start, raw, size);
	end = keep_ascii((struct bytes){ (uint8_t *)start, size });
	next = strstr(start, CW_CHUNK_OPEN);
	lead = next ?: end;
	scan->saw_lines |= next != NULL;

	if (follows_chunk)
		scan_after_chunk(scan, start, lead);
	else
		scan_segment(scan, (size_t)(lead - start) > MAX_SPREAD ? lead - MAX_SPREAD : start,
			     lead, 0);
	for (const char *previous = start; next;) {
		const char *open = next;
		const char *newline = memrchr(previous, '\n', (size_t)(open - previous));

		next = strstr(open + OPEN_SIZE, CW_CHUNK_OPEN);
		scan_segment(scan, open + OPEN_SIZE, next ?: end,
			     (size_t)(open - (newline ? newline + 1 : previous)));
		previous = open;
	}
}

bool find_chunks(struct bytes text, chunk_taker *take, void *context)
{
	g_autofree struct scan *scan = g_new0(struct scan, 1);
	const char *start = (char *)text.data;
	const char *end = start + text.size;
	const char *unread = start;

	scan->take = take;
	scan->context = context;
	for (const char *open = start;
	     (open = memmem(open, (size_t)(end - open), CW_CHUNK_OPEN, OPEN_SIZE));) {
		const char *digits = open + OPEN_SIZE;
		uint8_t room[CW_CHUNK_MAX];
		struct chunk chunk;

		if (!decode_digits(digits, (size_t)(end - digits), room, &chunk)) {
			open = digits;
			continue;
		}
		recover_chunks(scan, unread, (size_t)(open - unread), unread != start);
		chunk.digits = digits;
		take(&chunk, context);
		unread = digits + stated_digits(digits);
		unread += unread < end && *unread == CW_CHUNK_CLOSE;
		open = unread;
		progress("reading", (size_t)(open - start), text.size);
	}
	recover_chunks(scan, unread, (size_t)(end - unread), unread != start);
	return scan->saw_lines || unread != start;
}
