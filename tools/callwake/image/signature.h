/* signature.h: a function's parameters and result, from DWARF, and their registers. */
#ifndef SIGNATURE_H
#define SIGNATURE_H

#include <callwake/format.h>

#include "image/image.h"

#define NO_REGISTER (-1)

enum shape {
	SHAPE_VOID,
	SHAPE_INTEGER,
	SHAPE_BOOL,
	SHAPE_CHAR,
	SHAPE_ENUM,
	SHAPE_POINTER,
	SHAPE_STRING,
	SHAPE_FLOAT,
	SHAPE_OTHER, /* an aggregate, or wider than a register */
};

struct parameter {
	const char *name;
	enum shape shape;
	unsigned size;
	bool is_signed;
	bool is_vector;
	bool is_unused; /* its callers may pass anything */
	int place;	/* among the integer registers */
	int float_byte; /* or in the FP ones, of which each counts 8 */
	Dwarf_Die type;
};

struct signature {
	bool is_changed; /* by the optimiser, so the parameters say nothing of the registers */
	bool is_variadic;
	bool has_other_convention; /* one whose registers the trampolines do not keep */
	bool has_vectors;	   /* among its parameters, or as its result */
	bool never_returns;
	struct parameter result;
	struct parameter *parameters;
	size_t count;
};

/* NULL without debug information. All calls are for one image. */
const struct signature *signature_of(const struct image *image, const struct function *function);

/* For a function that has none. NULL if the image is not to blame. */
const char *why_no_signature(const struct image *image, const struct function *function);

/* The name and the type of a variable or a parameter, but no place. */
void describe_variable(const struct image *image, struct parameter *parameter, Dwarf_Die *die);
enum cw_type type_for_target(const struct parameter *parameter);

bool signature_has_floats(const struct signature *signature); /* which may be NULL */

/* As cw_name.types. */
uint32_t signature_types(const struct signature *signature);

#endif
