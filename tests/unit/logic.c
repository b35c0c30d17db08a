/* logic.c: seeded property tests of the library's pure parts, on the host, under sanitizers. */
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "format/printf.h"
#include "base/sort.h"
#include "format/span.h"
#include "base/array.h"
#include "base/files.h"
#include "capture/dump.h"
#include "format/chunk.h"
#include "format/isa.h"

#define RECORDS 20000

static uint64_t random_state = 1;

static uint64_t random_bits(unsigned bits)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return bits ? random_state >> (64 - bits) : 0;
}

static void globs_match_as_fnmatch_does(void **unused)
{
	static const char *const pieces[] = { "a", "b", "_", "*", "?", "[ab]", "[!a]", "[_-a]" };

	(void)unused;
	for (int round = 0; round < 50000; round++) {
		char glob[64];
		char name[8] = "";
		size_t length = 0;

		glob[0] = '\0';
		for (uint64_t n = random_bits(3); n; n--)
			length += cw_format(glob + length, sizeof(glob) - length, "%s",
					    pieces[random_bits(3)]);
		for (uint64_t n = random_bits(3); n; n--)
			name[n - 1] = "ab_c"[random_bits(2)];
		assert_int_equal(cw_glob_matches(cw_span_of(glob), name), !fnmatch(glob, name, 0));
	}
}

static void empty_brackets_match_themselves(void **unused)
{
	(void)unused;
	assert_true(cw_glob_matches(cw_span_of("*::operator[]"), "list::operator[]"));
	assert_true(cw_glob_matches(cw_span_of("*::operator[[]]"), "list::operator[]"));
	assert_false(cw_glob_matches(cw_span_of("*::operator[]"), "list::operator()"));
}

static void sort_keeps_elements_whole(void **unused)
{
	uintptr_t elements[100][2];

	(void)unused;
	for (size_t count = 0; count <= 100; count++) {
		uintptr_t sum = 0;

		for (size_t i = 0; i < count; i++) {
			sum += elements[i][0] = random_bits(6);
			elements[i][1] = ~elements[i][0];
		}
		cw_sort(elements[0], count, 2);
		for (size_t i = 0; i < count; i++) {
			assert_true(elements[i][1] == ~elements[i][0]);
			assert_true(!i || elements[i - 1][0] <= elements[i][0]);
			sum -= elements[i][0];
		}
		assert_int_equal(sum, 0);
	}
}

static void format_truncates_and_disarms_text(void **unused)
{
	char text[24];

	(void)unused;
	cw_format(text, sizeof(text), "%-4s|%03u|%lx|%.2s", "a\x1b", 7, UINT64_C(1) << 32, "xyz");
	assert_string_equal(text, "a?  |007|100000000|xy");
	assert_int_equal(cw_format(text, 4, "%s", "too long"), 3);
	assert_string_equal(text, "too");
}

static void crc_is_the_usual_one(void **unused)
{
	(void)unused;
	assert_int_equal(cw_crc32((const uint8_t *)"123456789", 9), 0xcbf43926);
}

static FILE *console;

static void write_console(const char *text, size_t length)
{
	fwrite(text, 1, length, console);
}

/* Few sites and callers, so that the predictor is often right, and now and then any at all. */
static struct cw_slot random_slot(uint64_t time)
{
	unsigned bits = random_bits(3) ? 3 : 30;
	struct cw_slot slot = { time, (uint32_t)random_bits(bits + 2),
				(uint32_t)random_bits(bits) };

	if (cw_slot_kind(&slot) == CW_KIND_EXIT)
		slot.detail %= CW_PATHS;
	if ((uint8_t)slot.what == (CW_WIRE_PATH << 2 | CW_KIND_NOTE) || !random_bits(3))
		slot.what = (uint32_t)random_bits(4) << 8 | CW_NOTE_WORD << 2 | CW_KIND_NOTE;
	if (!cw_slot_has_time(&slot))
		slot = (struct cw_slot){ random_bits(1 + (unsigned)random_bits(6)), slot.what, 0 };
	return slot;
}

static void send_random_records(struct cw_slot *sent, unsigned site_shift)
{
	struct cw_chunk chunk = { .write = write_console };
	uint64_t time = UINT64_MAX;

	cw_chunks_start(&chunk, 1, 0);
	for (size_t i = 0; i < RECORDS;) {
		cw_chunk_begin(&chunk, CW_CHUNK_RECORDS);
		CW_CHUNK_NUMBERS(&chunk, 0, 0, 0, 0, time);
		for (; i < RECORDS && cw_chunk_has_room(&chunk, CW_CHUNK_RECORD_MAX); i++) {
			uint64_t ticks = random_bits(random_bits(6) ? 8 : 61);

			sent[i] = random_slot(time - ticks);
			ticks = cw_slot_has_time(&sent[i]) ? ticks : 0;
			time -= ticks;
			cw_chunk_record(&chunk, &sent[i], ticks, site_shift);
		}
		cw_chunk_send(&chunk);
	}
}

static void records_survive_the_wire(void **unused)
{
	static struct cw_slot sent[RECORDS];
	static struct cw_slot received[RECORDS + CW_CHUNK_MAX];

	(void)unused;
	for (unsigned site_shift = 0; site_shift <= 2; site_shift += 2) {
		const struct cw_isa_ops isa = { .site_shift = site_shift };
		struct image image = { .isa = &isa };
		const struct dump dump = { .image = &image };
		struct capture capture;
		char path[32];
		size_t count = 0;

		console = tmpfile();
		send_random_records(sent, site_shift);
		fflush(console);
		snprintf(path, sizeof(path), "/dev/fd/%d", fileno(console));
		capture_read(&capture, read_file(path), path, 0);
		fclose(console);

		array_for_each(struct chunk, chunk, capture.chunks) {
			struct block block = { .chunk = chunk };
			uint32_t thread;

			count += decode_records(&dump, &block, received + count, &thread);
		}
		assert_int_equal(count, RECORDS);
		assert_memory_equal(sent, received, sizeof(sent));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(globs_match_as_fnmatch_does),
		cmocka_unit_test(empty_brackets_match_themselves),
		cmocka_unit_test(sort_keeps_elements_whole),
		cmocka_unit_test(format_truncates_and_disarms_text),
		cmocka_unit_test(crc_is_the_usual_one),
		cmocka_unit_test(records_survive_the_wire),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
