/* percentiles.h: how often each duration came, in memory that does not grow with the calls. */
#ifndef MODEL_PERCENTILES_H
#define MODEL_PERCENTILES_H

#include <stddef.h>
#include <stdint.h>

/* It is exact for up to this many different values. Beyond that it drops their lowest bits. */
#define EXACT_VALUES 4096

/* Zeroed, it is empty. */
struct histogram {
	struct bin {
		uint64_t value;
		uint64_t count; /* 0 in a free bin */
	} *bins;
	size_t size; /* a power of two */
	size_t used;
	unsigned lost_bits; /* of 64 significant ones */
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* A percentile is the least value that so many did not exceed. This frees the histogram. */
void histogram_finish(struct histogram *histogram, const unsigned *percents, uint64_t *values,
		      size_t count);

#endif
