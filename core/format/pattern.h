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

/* Parses one pattern. Returns what is wrong with it, or NULL. */
const char *cw_pattern_parse(struct cw_span text, struct cw_pattern *pattern);

/* What evaluating a list leaves to its caller, who alone knows where the functions are. */
struct cw_pattern_ops {
	/*
	 * Splits the list: at spaces on the console, but a C++ name on the host may hold some.
	 * Each part is split again at its commas.
	 */
	bool (*next)(struct cw_span *rest, struct cw_span *text);
	/* Adds the matches to the caller's selection, or takes them out. */
	int (*apply)(struct cw_span text, struct cw_pattern *pattern, void *context);
	int (*reject)(struct cw_span text, const char *complaint);
};

/*
 * Applies a list of patterns from left to right, so that a later one overrides an earlier one.
 * Stops at the first that is malformed or fails, and returns what `reject` or `apply` did.
 */
int cw_patterns_evaluate(struct cw_span list, const struct cw_pattern_ops *ops, void *context);

/* Unless `exact`, f also stands for its clones, such as f.isra.0. */
bool cw_pattern_matches(const struct cw_pattern *pattern, const char *name, const char *file,
			bool exact);
bool cw_pattern_matches_module(const struct cw_pattern *pattern, const char *module);

/*
 * A list of threads has ids and globs for names, with commas between. They apply from left to
 * right, and ! takes away. One that starts by taking away starts from all.
 */
bool cw_list_has_thread(struct cw_span list, uint32_t id, const char *name);
bool cw_item_is_thread(struct cw_span item, uint32_t id, const char *name);

/* Where ":mod:" begins, or the end. */
const char *cw_find_module_mark(struct cw_span text);
const char *cw_base_name(const char *file);

#endif
