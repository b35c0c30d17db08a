/* findings.h: what `irqsoff`, `wakeup`, `maxstack`, `cover` and `probe` put in a dump. */
#ifndef CAPTURE_FINDINGS_H
#define CAPTURE_FINDINGS_H

#include <glib.h>

#include <callwake/format.h>

#include "capture/capture.h"

struct peak {
	uint64_t index;
	struct cw_peak is;
	GArray *links[2]; /* struct cw_link; one that the dump lacks has no `times` */
};

struct peaks {
	GArray *all; /* struct peak, largest first; NULL if the command has not run */
	uint64_t missed;
};

struct covered {
	uint32_t offset; /* of a function, in the text */
	bool has_run;
};

struct dump;

/* Each reads one chunk. */
void read_peaks(struct dump *dump, struct reader *body);
void read_peak(struct dump *dump, struct reader *body);
void read_links(struct dump *dump, struct reader *body);
void read_coverage(struct dump *dump, struct reader *body);
void read_probe(struct dump *dump, struct reader *body);

void sort_peaks(struct dump *dump);
void free_findings(struct dump *dump);

/* Both give NULL if there is none. */
const struct cw_probe_total *dump_probe(const struct dump *dump, uint32_t number);
const struct peak *dump_worst(const struct dump *dump, enum cw_peak_kind kind);

#endif
