/*
 * every_instruction.c: runs Duktape's sort, memcpy() and strtod() in just the same way for each
 * line "work", and prints a digest of their results. Other lines are commands. Hits count only in
 * the work.
 */
#include <time.h>

#include <duktape.h>

#include "check.h"

#define HEAP_SIZE (1 << 20)

static struct heap {
	size_t used;
	_Alignas(16) char bytes[HEAP_SIZE];
} heap, heap_before;

static uint64_t digest;

/* Duktape takes its pivots from this. */
time_t __wrap_time(time_t *unused);

time_t __wrap_time(time_t *unused)
{
	(void)unused;
	return 1;
}

static void *reallocate(void *unused, void *old, duk_size_t size)
{
	char *block = heap.bytes + heap.used;

	(void)unused;
	heap.used += (size + 15) & ~(size_t)15;
	CHECK(heap.used < HEAP_SIZE / 2);
	return old ? memmove(block, old, size) : block;
}

static void *allocate(void *unused, duk_size_t size)
{
	return reallocate(unused, NULL, size);
}

static void release(void *unused, void *block)
{
	(void)unused;
	(void)block;
}

static void absorb(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest = digest * 1000003 + ((const uint8_t *)bytes)[i];
}

static void copy_pieces(void)
{
	static const size_t sizes[] = {
		0, 1, 2, 3, 7, 8, 15, 17, 33, 64, 97, 129, 300, 1100, 4200
	};
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;
	static _Alignas(64) char from[4300];
	static _Alignas(64) char to[sizeof(from)];

	for (size_t i = 0; i < sizeof(from); i++)
		from[i] = (char)(i * 7 + i / 256);
	for (size_t i = 0; i < 3 * COUNT(sizes); i++) {
		copy(to + i % 3 / 2, from + i % 3, sizes[i / 3]);
		absorb(to, sizes[i / 3] + 2);
	}
	memset(to, 0, sizeof(to));
}

static void parse_numbers(void)
{
	static const char *const texts[] = { "0",
					     " -1.5",
					     "+3.14159265358979323846",
					     "1e308",
					     "1e-310",
					     "4.9e-324",
					     "1e999",
					     "1e-999",
					     "0x1.8p3",
					     "inf",
					     "nan(7)",
					     "junk",
					     "0.000123e+5x",
					     "9007199254740993",
					     "123456789012345678901234567890",
					     "2.2250738585072011e-308",
					     "1e23",
					     "8.5e" };

	for (size_t i = 0; i < COUNT(texts); i++) {
		char *end;
		double number = strtod(texts[i], &end);

		absorb(&number, sizeof(number));
		absorb(end, 1);
	}
}

SUBJECT static void work_begins(void)
{
	OPAQUE(0);
}

SUBJECT static void work_ends(void)
{
	OPAQUE(1);
}

static void work(duk_context *js)
{
	const char *sorted;

	heap = heap_before;
	digest = 0;
	CHECK_EQUAL(cw_resume(), 0);
	work_begins();
	duk_call(js, 0);
	sorted = duk_get_string(js, -1);
	absorb(sorted, strlen(sorted));
	copy_pieces();
	parse_numbers();
	work_ends();
	CHECK_EQUAL(cw_pause(), 0);
	printf("sorted %s, digest %lx\n", sorted, digest);
}

int main(void)
{
	duk_context *js = duk_create_heap(allocate, reallocate, release, NULL, NULL);
	static char line[CW_MAX_COMMAND_LINE];

	duk_eval_string(
		js,
		"(function () { return [5, 3, 9, 1, 7, 3, 8].sort(function (a, b) { return a - b; })"
		" + ';' + ['b', undefined, , 'c', 'a', , 10, 9].sort(); })");
	/* newlib keeps the big numbers that it has freed, so its first run is unlike the others. */
	parse_numbers();
	heap_before = heap;
	CHECK_EQUAL(cw_pause(), 0);
	while (fgets(line, sizeof(line), stdin)) {
		if (!strcmp(line, "work\n"))
			work(js);
		else
			COMMAND(line);
	}
	return 0;
}
