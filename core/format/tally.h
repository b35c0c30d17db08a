/* tally.h: turns a function's tally into the figures that `top` and the host tool print. */
#ifndef CW_FORMAT_TALLY_H
#define CW_FORMAT_TALLY_H

#include <callwake/format.h>

#define CW_NOT_KNOWN (-1)

/*
 * Leaves no time negative, and no total less than its parts. With `is_raw` it puts the tracer's
 * time back. A profile knows how that divides only for a function that calls no profiled one, so
 * `self`, `shortest` and `longest` may then be CW_NOT_KNOWN.
 */
void cw_tally_present(struct cw_tally *tally, bool is_raw);

#endif
