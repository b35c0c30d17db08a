/* dump.h: a dump, checked against its image. Records stay encoded until they are replayed. */
#ifndef DUMP_H
#define DUMP_H

#include "base/files.h"
#include "capture/capture.h"
#include "format/line.h"
#include "image/image.h"

/* A dump that claims more is refused. */
#define MAX_CPUS     1024
#define MAX_DEPTH    65536
#define MAX_RECORDS  (UINT64_C(1) << 56)
#define MAX_CLOCK_HZ 18000000000 /* keeps cw_ticks_to_ns() within 64 bits */

/* One chunk of a ring's records. */
struct stretch {
	uint64_t end;	 /* the number after its newest record */
	uint32_t thread; /* running after that record */
	uint64_t time;
	struct reader records;
};

struct ring {
	unsigned cpu;
	unsigned lane;
	size_t cpu_index; /* counting only the CPUs in the dump */
	uint64_t oldest;
	uint64_t end;
	uint64_t dropped;
	uint64_t made; /* events, like `kept` */
	uint64_t kept; /* known once the dump has been counted */
	uint64_t untallied;
	struct stretch *stretches; /* newest first */
	size_t stretch_count;
};

struct thread_name {
	uint32_t id;
	size_t order;
	char name[CW_NAME_SIZE];
};

struct text_record {
	uint64_t number;
	struct cw_text_record record;
};

/* A module's function, and when it lay there. */
struct tenant {
	struct function function;
	uint64_t since;
	uint64_t until;
};

/* What a CPU was running, and which hooked calls a thread had open, at the time of the dump. */
struct cpu_state {
	unsigned id;
	bool online;
	uint32_t thread;
	unsigned trap_depth;
};

struct open_frame {
	uint32_t thread;
	bool is_profiled;
	uint64_t resume; /* addresses in the image; 0 for a thread without any such call */
	uint64_t caller;
	uint64_t sp;
};

struct dump {
	struct image *image;
	uint64_t clock_hz;
	uint64_t text_start;
	uint64_t origin; /* taken off every time, if the clock is about to wrap or has */
	unsigned flags;

	struct ring *rings; /* by CPU, then by lane */
	size_t ring_count;
	size_t cpu_count;
	struct thread_name *threads;
	size_t thread_count;
	struct tenant *tenants;
	size_t tenant_count;
	struct cpu_state *cpus;
	size_t cpu_state_count;
	struct open_frame *frames; /* by thread, innermost first */
	size_t frame_count;
	struct cw_tally *tallies;
	size_t tally_count;

	uint64_t text_records_made;
	struct text_record *text_records;
	size_t text_record_count;

	bool damaged;
	bool is_counted;
	bool has_entries; /* known once it is */
};

struct counts {
	uint64_t made;
	uint64_t kept;
	uint64_t lost;
};

#define ALL_CPUS SIZE_MAX

/* Both die on unusable input, and warn of damage. The second frees `text`. */
void dump_open(struct dump *dump, const char *image_path, const char *log_path);
void dump_read(struct dump *dump, struct image *image, struct bytes text, const char *log_path);
int dump_status(const struct dump *dump);

/* merge.c. Any replay counts the dump too. */
void dump_count(struct dump *dump);

/* lookup.c */
struct counts dump_counts(const struct dump *dump, size_t cpu_index);
uint64_t dump_untallied(const struct dump *dump); /* calls that found no room in the profile */
bool dump_starts_cpu(const struct dump *dump, size_t ring);
const char *dump_thread_name(const struct dump *dump, uint32_t id);

static inline uint64_t dump_ns(const struct dump *dump, uint64_t ticks)
{
	return cw_ticks_to_ns(ticks, dump->clock_hz);
}

/* The address in the image that a record's low 32 bits stand for. */
static inline uint64_t dump_address(const struct dump *dump, uint32_t low, unsigned shift)
{
	return cw_widen(low, shift, dump->text_start) - dump->text_start + dump->image->text_start;
}

/* Functions are numbered: the image's, the modules', and last one for all nameless addresses. */
#define AT_THE_END UINT64_MAX

size_t dump_nameless(const struct dump *dump);
const struct function *dump_function(const struct dump *dump, size_t index);
size_t dump_function_at(const struct dump *dump, uint64_t address, uint64_t time);
size_t dump_function_of_site(const struct dump *dump, uint32_t site, uint64_t time);

/* A flag for each function. Dies if a pattern matches none. */
bool *dump_choose(const struct dump *dump, char *const *patterns, size_t count);

/* records.c: decodes newest first, into room for CW_CHUNK_MAX. Returns how many; 0 if malformed. */
size_t decode_records(const struct stretch *stretch, unsigned site_shift, struct cw_slot *slots);

#endif
