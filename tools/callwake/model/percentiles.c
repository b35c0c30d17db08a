/* percentiles.c: a hash table of values and their counts, which gets coarser as it fills. */
#include <glib.h>
#include <stdlib.h>

#include "base/array.h"
#include "model/percentiles.h"

/* To the middle of the values that have the same significant bits. */
static uint64_t round_off(const struct histogram *histogram, uint64_t value)
{
	int dropped = value ? (int)histogram->lost_bits - __builtin_clzll(value) : 0;

	return dropped > 0 ? (value >> (dropped - 1) | 1) << (dropped - 1) : value;
}

static void count(struct histogram *histogram, uint64_t value, uint64_t times)
{
	size_t index;

	value = round_off(histogram, value);
	index = value * 0x9e3779b97f4a7c15 >> 32 & (histogram->size - 1);
	while (histogram->bins[index].count && histogram->bins[index].value != value)
		index = (index + 1) & (histogram->size - 1);
	histogram->used += !histogram->bins[index].count;
	histogram->bins[index].value = value;
	histogram->bins[index].count += times;
}

static void rebuild(struct histogram *histogram, size_t size, unsigned lost_bits)
{
	struct histogram old = *histogram;

	*histogram = (struct histogram){ g_new0(struct bin, size), size, 0, lost_bits };
	for (size_t i = 0; i < old.size; i++) {
		if (old.bins[i].count)
			count(histogram, old.bins[i].value, old.bins[i].count);
	}
	g_free(old.bins);
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	if (2 * histogram->used >= histogram->size && histogram->used < EXACT_VALUES)
		rebuild(histogram, MAX(2 * histogram->size, 16), histogram->lost_bits);
	count(histogram, value, 1);
	while (histogram->used > EXACT_VALUES)
		rebuild(histogram, histogram->size, histogram->lost_bits + 1);
}

static int compare_bins(const void *a, const void *b)
{
	return compare_numbers(((const struct bin *)a)->value, ((const struct bin *)b)->value);
}

void histogram_finish(struct histogram *histogram, const unsigned *percents, uint64_t *values,
		      size_t wanted)
{
	const struct bin *bin = histogram->bins;
	uint64_t total = 0;
	uint64_t below = 0;

	qsort(histogram->bins, histogram->size, sizeof(*bin), compare_bins);
	for (size_t i = 0; i < histogram->size; i++)
		total += bin[i].count;
	for (size_t i = 0; i < wanted; i++) {
		while ((below + bin->count) * 100 < total * percents[i])
			below += bin++->count;
		values[i] = bin->value;
	}
	g_clear_pointer(&histogram->bins, g_free);
}
