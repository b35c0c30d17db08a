/* pages.c: packs records into the pages of ftrace's ring buffer. */
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/message.h"
#include "view/pages.h"

#define DELTA_BITS    27
#define TYPE_BITS     5
#define TYPE_EXTEND   30
#define MAX_IN_TYPE   112		  /* bytes of payload whose size the type can give */
#define LOST_EVENTS   (UINT64_C(3) << 30) /* and their count follows the records */
#define MOST_OVERHEAD 24		  /* an extension, a long record's header, and that count */

void pages_open(struct pages *pages, unsigned cpu_count)
{
	*pages = (struct pages){ tmpfile(), 0, g_new0(struct cpu_pages, cpu_count), cpu_count };
	if (!pages->file)
		die("cannot make a temporary file: %s", strerror(errno));
	for (unsigned i = 0; i < cpu_count; i++)
		pages->cpus[i].places = array_new(uint32_t);
}

static void end_page(struct pages *pages, struct cpu_pages *cpu)
{
	uint64_t commit = cpu->used | (cpu->lost ? LOST_EVENTS : 0);

	memcpy(cpu->page + sizeof(uint64_t), &commit, sizeof(commit));
	memcpy(cpu->page + PAGE_HEADER + cpu->used, &cpu->lost, sizeof(cpu->lost));
	if (fwrite(cpu->page, PAGE_SIZE, 1, pages->file) != 1)
		die("cannot write a temporary file: %s", strerror(errno));
	*array_add(cpu->places, uint32_t) = pages->count++;
	memset(cpu->page, 0, PAGE_SIZE);
	cpu->used = 0;
	cpu->lost = 0;
}

static void put_word(struct cpu_pages *cpu, uint64_t word)
{
	memcpy(cpu->page + PAGE_HEADER + cpu->used, &word, sizeof(uint32_t));
	cpu->used += sizeof(uint32_t);
}

void pages_add(struct pages *pages, unsigned index, uint64_t time_ns, const void *payload,
	       size_t size)
{
	struct cpu_pages *cpu = &pages->cpus[index];
	size_t padded = (size + 3) & ~3ul;
	uint64_t delta = time_ns > cpu->time_ns ? time_ns - cpu->time_ns : 0;

	cpu->time_ns += delta;
	if (cpu->used && (PAGE_HEADER + cpu->used + padded + MOST_OVERHEAD > PAGE_SIZE ||
			  delta >> (DELTA_BITS + 32)))
		end_page(pages, cpu);
	if (!cpu->used) {
		memcpy(cpu->page, &cpu->time_ns, sizeof(cpu->time_ns));
		delta = 0;
	}
	if (delta >> DELTA_BITS) {
		put_word(cpu, delta << TYPE_BITS | TYPE_EXTEND);
		put_word(cpu, delta >> DELTA_BITS);
		delta = 0;
	}
	put_word(cpu, delta << TYPE_BITS | (padded <= MAX_IN_TYPE ? padded / 4 : 0));
	if (padded > MAX_IN_TYPE)
		put_word(cpu, padded + 4);
	memcpy(cpu->page + PAGE_HEADER + cpu->used, payload, size);
	cpu->used += padded;
}

static void copy_pages(const struct pages *pages, struct cpu_pages *cpu, FILE *out)
{
	array_for_each(uint32_t, place, cpu->places) {
		if (fseek(pages->file, (long)*place * PAGE_SIZE, SEEK_SET) ||
		    fread(cpu->page, PAGE_SIZE, 1, pages->file) != 1)
			die("cannot use a temporary file: %s", strerror(errno));
		fwrite(cpu->page, PAGE_SIZE, 1, out);
	}
	g_array_unref(cpu->places);
}

void pages_close(struct pages *pages, FILE *out, uint64_t offset)
{
	uint64_t table_end = offset + 2 * sizeof(uint64_t) * pages->cpu_count;
	uint64_t padding = -table_end % PAGE_SIZE;
	uint64_t extent[2] = { table_end + padding, 0 };

	for (struct cpu_pages *cpu = pages->cpus; cpu < pages->cpus + pages->cpu_count; cpu++) {
		if (cpu->used)
			end_page(pages, cpu);
		extent[0] += extent[1];
		extent[1] = (uint64_t)cpu->places->len * PAGE_SIZE;
		fwrite(extent, sizeof(extent), 1, out);
	}
	while (padding--)
		putc(0, out);
	for (unsigned i = 0; i < pages->cpu_count; i++)
		copy_pages(pages, &pages->cpus[i], out);
	fclose(pages->file);
	g_free(pages->cpus);
}
