/* coverage.h: what is known of whether each function has run. */
#ifndef MODEL_COVERAGE_H
#define MODEL_COVERAGE_H

#include "model/selection.h"

enum coverage {
	RAN,
	MISSED,
	UNKNOWN, /* it was inlined, and no copy of its own ran */
	COVERAGES
};

struct covered_function {
	enum coverage coverage;
	const char *name;
	const char *symbol;
	const char *file; /* as much as tells it apart */
	char *path;	  /* of its source, or NULL */
	int line;
};

/* Those that the selection chooses, by path and line. The dump must hold coverage. */
GArray *find_coverage(const struct selection *selection);

#endif
