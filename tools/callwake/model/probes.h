/* probes.h: what a probe's records mean. */
#ifndef MODEL_PROBES_H
#define MODEL_PROBES_H

#include "image/variables.h"
#include "model/calls.h"

/* The probe's variables at one of its addresses. */
struct probed {
	char **names; /* ends in NULL */
	struct variable variables[CW_MAX_VARIABLES];
};

/* NULL if the dump or the image's debug information does not tell. */
const struct probed *probed_by(const struct dump *dump, const struct event *event);

#endif
