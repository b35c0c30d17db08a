/* dump.h: a dump, checked against its image. Records stay encoded until they are replayed. */
#ifndef DUMP_H
#define DUMP_H

#include <glib.h>

#include "base/files.h"
#include "capture/capture.h"
#include "capture/findings.h"
#include "format/line.h"
#include "image/image.h"

/* A dump that claims more is refused. */
#define MAX_CPUS     1024
#define MAX_DEPTH    65536
#define MAX_RECORDS  (UINT64_C(1) << 56)
#define MAX_CLOCK_HZ 18000000000 /* keeps cw_ticks_to_ns() within 64 bits */

/* One chunk of a ring's records. */
struct block {
	uint64_t end; /* the number after its newest record */
	const struct chunk *chunk;
};

struct ring {
	unsigned cpu;
	unsigned lane;
	size_t index;	  /* among the dump's rings */
	size_t cpu_index; /* counting only the CPUs in the dump */
	bool is_first_of_cpu;
	uint64_t oldest;
	uint64_t end;
	uint64_t dropped;
	uint64_t made;	    /* events, like `kept` */
	uint64_t kept;	    /* known once the dump has been counted */
	uint64_t untallied; /* calls that found no room in the profile */
	uint64_t unhooked;  /* calls that found the shadow stack full: in the trace, */
	uint64_t unhooked_in_profile;
	int64_t skew;	/* how far its CPU's clock is ahead */
	GArray *blocks; /* struct block, newest first */
};

struct thread_name {
	uint32_t id;
	size_t order; /* in which the names were sent */
	char name[CW_NAME_SIZE];
};

struct text_record {
	uint64_t number;
	struct cw_text_record record;
};

/* A module's function, and the times between which the module was loaded. */
struct module_function {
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
	int64_t skew;
};

struct open_frame {
	uint32_t thread;
	bool is_profiled;
	uint64_t resume; /* addresses in the image; 0 for a thread without any such call */
	uint64_t caller;
	uint64_t sp;
	struct cw_tally so_far; /* of a profiled one */
};

enum clock_fault {
	CLOCK_STEPPED_BACK = 1,
	CLOCK_RATE_UNKNOWN = 2,
	CLOCKS_DIFFER = 4,
};

struct dump {
	struct image *image;
	unsigned version;
	uint64_t clock_hz;
	unsigned clock_bits; /* 0 stands for 64 */
	GArray *rates;	     /* struct cw_rate: the earlier ones, oldest first */
	struct cw_costs costs;
	uint64_t profile_cost; /* of a call */
	uint64_t text_start;
	uint64_t origin; /* subtracted from every time; 0 unless the clock is near its wrap */
	unsigned flags;

	struct capture capture; /* the blocks point into this */
	GArray *rings;		/* struct ring, by CPU, then by lane */
	size_t cpu_count;
	GArray *threads;	  /* struct thread_name, by id */
	GArray *module_functions; /* struct module_function */
	GArray *cpus;		  /* struct cpu_state */
	GArray *frames;		  /* struct open_frame, by thread, innermost first */
	GArray *tallies;	  /* struct cw_tally */
	GArray *text_records;	  /* struct text_record */
	uint64_t text_records_made;
	struct peaks peaks[CW_PEAK_KINDS];
	GArray *coverage; /* struct covered; NULL if `cover` has not run */
	GArray *probes;	  /* struct cw_probe_total; NULL if there are none */

	bool damaged;
	bool is_counted;	  /* its records have been decoded once; see dump_count() */
	bool has_entries;	  /* known once it is counted */
	uint64_t exits[CW_PATHS]; /* likewise */
	unsigned clock_faults;	  /* enum clock_fault; some are known only after a replay */
};

struct counts {
	uint64_t made;
	uint64_t kept;
	uint64_t lost;
};

#define ALL_CPUS SIZE_MAX

/*
 * Both die on unusable input, and warn of damage. `which` counts from 1, and 0 is the last. The
 * text must outlast the dump.
 */
void dump_open(struct dump *dump, const char *image_path, const char *log_path, unsigned which);
void dump_read(struct dump *dump, struct image *image, struct bytes text, const char *log_path,
	       unsigned which);
void dump_free(struct dump *dump); /* all but its image */
int dump_status(const struct dump *dump);

/* lookup.c */
struct counts dump_counts(const struct dump *dump, size_t cpu_index);
uint64_t dump_untallied(const struct dump *dump);
unsigned dump_usual_path(const struct dump *dump); /* that most calls took */
uint64_t dump_unhooked(const struct dump *dump);
void dump_note_clock_fault(struct dump *dump, enum clock_fault fault); /* warns of each once */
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
#define AT_THE_END UINT64_MAX /* as a time: the last module that was at an address */

size_t dump_nameless(const struct dump *dump);
const struct function *dump_function(const struct dump *dump, size_t index);
size_t dump_function_at(const struct dump *dump, uint64_t address, uint64_t time);
size_t dump_function_of_site(const struct dump *dump, uint32_t site, uint64_t time);

/* A flag for each function, from one pattern or more. Dies if a pattern matches none. */
bool *dump_choose(const struct dump *dump, const GPtrArray *patterns);

/*
 * records.c: decodes newest first, into room for CW_CHUNK_MAX, and tells which thread ran after the
 * newest. Returns how many; 0 if malformed.
 */
size_t decode_records(const struct dump *dump, const struct block *block, struct cw_slot *slots,
		      uint32_t *thread);

#endif
