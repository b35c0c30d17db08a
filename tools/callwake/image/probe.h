/* probe.h: plans the command `probe`. */
#ifndef IMAGE_PROBE_H
#define IMAGE_PROBE_H

#include "image/image.h"

/* Gives one command with its plan, or NULL if it needs none. Dies if it cannot be planned. */
char *plan_command(struct image *image, const char *command);

/* Whether a trigger's first word means a probe, and not functions. */
bool names_a_probe(struct cw_span word);

#endif
