/* pattern.h: the pattern language, [!][file:]glob[:mod:module]. */
#ifndef CW_FORMAT_PATTERN_H
#define CW_FORMAT_PATTERN_H

#include "format/span.h"

struct cw_pattern {
	bool removes;
	struct cw_span file; /* empty: any */
	struct cw_span name;
	struct cw_span module; /* empty: the image and every module */
};

/* Returns what is wrong with it, or NULL. */
const char *cw_pattern_parse(struct cw_span text, struct cw_pattern *pattern);

/* Unless `exact`, f also stands for its clones, such as f.isra.0. */
bool cw_pattern_matches(const struct cw_pattern *pattern, const char *name, const char *file,
			bool exact);
bool cw_pattern_matches_module(const struct cw_pattern *pattern, const char *module);

/* Where ":mod:" begins, or the end. */
const char *cw_find_module_mark(struct cw_span text);
const char *cw_base_name(const char *file);

#endif
