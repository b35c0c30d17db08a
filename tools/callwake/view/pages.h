/*
 * pages.h: packs each CPU's records into the pages of ftrace's ring buffer. trace.dat wants one
 * CPU's pages after another's, so they wait in a temporary file.
 */
#ifndef PAGES_H
#define PAGES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PAGE_SIZE   4096
#define PAGE_HEADER 16
#define MAX_PAYLOAD 1024

struct cpu_pages {
	uint64_t lost; /* reported with the next page */
	uint64_t time_ns;
	size_t used;
	uint8_t page[PAGE_SIZE];
	GArray *places; /* uint32_t: the numbers of its full pages in the file */
};

struct pages {
	FILE *file;
	uint32_t count;
	struct cpu_pages *cpus;
	unsigned cpu_count;
};

void pages_open(struct pages *pages, unsigned cpu_count);
void pages_add(struct pages *pages, unsigned cpu, uint64_t time_ns, const void *payload,
	       size_t size);

/* Writes the table of CPUs and all the pages. `offset` is how much `out` holds already. */
void pages_close(struct pages *pages, FILE *out, uint64_t offset);

#endif
