/* verbs.h: the verbs, with the text of their help and of the man page. */
#ifndef VERBS_H
#define VERBS_H

#include "base/tool.h"

struct verb {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *usage;
	const char *summary;
	const char *options;
	const char *example;
};

extern const struct verb verbs[]; /* up to one without a name */

void print_man_page(void);

#endif
