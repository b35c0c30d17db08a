/* report.h: what `report` has to print, for each of its formats. */
#ifndef VIEW_REPORT_H
#define VIEW_REPORT_H

#include "model/summary.h"

enum subject {
	FUNCTIONS,
	THREADS,
	MARKS,
	INTERRUPTS,
	OBJECTS,
	PROBES,
	SUBJECTS
};

struct subject_words {
	const char *name;
	const char *plural;
	const char *detail;
	const char *range[2]; /* what range_value() gives, if its rows have a range */
};

extern const struct subject_words subjects[SUBJECTS];
extern const char *const column_names[]; /* in the order of enum column */

struct report {
	struct dump dump;
	struct summary summary;
	GArray *rows[SUBJECTS]; /* struct row: those that are printed, in order */
	enum subject subject;
	enum source source;
	int order;
	uint64_t top;
	char format;
	bool wide;
	bool with_edges;
	bool as_tree;
	double budget; /* in percent, or 0 */
	char *budget_patterns;
	struct question question;
	unsigned which_dump;
};

/* The next caller or callee of a row's function, from *place on. */
const struct function *next_edge(const struct report *report, const struct row *row, bool callers,
				 const struct edge **edge, size_t *place);

/* An interrupt's period and jitter, or a counter's least and greatest values. */
int64_t range_value(const struct dump *dump, enum subject subject, struct range range,
		    bool is_second);

void print_report_text(const struct report *report, const struct selection *selection);
void print_report_json(const struct report *report, const struct selection *selection);
void print_report_csv(const struct report *report);

#endif
