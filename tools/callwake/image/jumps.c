/* jumps.c: reads and sorts the table that CW_LIST_JUMP() makes. */
#include <stdlib.h>

#include "base/array.h"
#include "base/message.h"
#include "image/jumps.h"
#include "image/words.h"

/* The instruction's address, its label and its key. */
#define JUMP_WORDS 3

struct jump {
	uint64_t address;
	size_t index; /* in the table */
	bool is_key;  /* and not a static call */
};

/* A microcontroller has no such table. */
static uint64_t bound(const struct image *image, const char *name)
{
	return image->isa->is_microcontroller ? 0 : need_symbol(image, name);
}

static GArray *read_jumps(const struct image *image, uint64_t start)
{
	size_t count = (bound(image, "cw_jumps_end") - start) / JUMP_WORDS / image->word_size;
	GArray *jumps = array_new(struct jump);
	g_autofree uint64_t *words = NULL;

	if (count > image->file.size)
		die("%s has a table of jumps that is larger than itself", image->path);
	if (!count)
		return jumps;
	words = g_new(uint64_t, count *JUMP_WORDS);
	image_words(image, words, start, count * JUMP_WORDS);
	for (size_t i = 0; i < count; i++)
		*array_add(jumps, struct jump) =
			(struct jump){ words[i * JUMP_WORDS], i, words[i * JUMP_WORDS + 1] };
	return jumps;
}

GHashTable *find_jumps(const struct image *image)
{
	g_autoptr(GArray) jumps = read_jumps(image, bound(image, "cw_jumps_start"));
	GHashTable *addresses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

	array_for_each(struct jump, jump, jumps) {
		uint64_t *key = g_new(uint64_t, 1);

		*key = jump->address;
		g_hash_table_add(addresses, key);
	}
	return addresses;
}

void refuse_patched_keys(const struct image *image)
{
	g_autoptr(GArray) jumps = read_jumps(image, bound(image, "cw_jumps_start"));

	array_for_each(struct jump, jump, jumps) {
		const struct function *function = image_function_at(image, jump->address);

		if (jump->is_key)
			die("%s has a mark or a key that would need patching, and %s is gated; compile "
			    "all of it with -DCW_GATED=1",
			    function ? function->name : "some code", image->path);
	}
}

static int compare_jumps(const void *a, const void *b)
{
	return compare_numbers(((const struct jump *)a)->address,
			       ((const struct jump *)b)->address);
}

void sort_jumps(const struct image *image)
{
	uint64_t start = bound(image, "cw_jumps_start");
	g_autoptr(GArray) jumps = read_jumps(image, start);
	size_t word_count = (size_t)jumps->len * JUMP_WORDS;
	g_autofree size_t *places = g_new(size_t, word_count);

	if (!word_count)
		return;
	g_array_sort(jumps, compare_jumps);
	for (size_t place = 0; place < word_count; place++) {
		size_t index = g_array_index(jumps, struct jump, place / JUMP_WORDS).index;

		places[index * JUMP_WORDS + place % JUMP_WORDS] = place;
	}
	image_permute_words(image, start, places, word_count);
}
