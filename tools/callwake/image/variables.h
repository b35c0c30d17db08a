/* variables.h: where a variable is when the program reaches an address. */
#ifndef IMAGE_VARIABLES_H
#define IMAGE_VARIABLES_H

#include "format/plan.h"
#include "image/places.h"
#include "image/signature.h"

#define NOT_CAPTURED  "<not captured>"
#define OPTIMISED_OUT "<optimised out>"

struct variable {
	bool is_in_scope;
	struct parameter type;
	struct cw_variable location;
	const char *excuse; /* one of the two above, if it has no location */
};

struct variable find_variable(const struct image *image, const struct spot *spot, const char *name);

#endif
