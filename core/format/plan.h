/*
 * plan.h: how to probe a place, as the host tells the target in one word of a command.
 *
 * The word is CW_PLAN_MARK and then numbers, in base64's digits. Each digit holds five bits, low
 * ones first, and a sixth that says whether more follow. One function serves to write each part and
 * to read it, so the two cannot disagree.
 */
#ifndef CW_FORMAT_PLAN_H
#define CW_FORMAT_PLAN_H

#include <callwake/format.h>

#include "format/span.h"

#define CW_PLAN_MARK	   '@'
#define CW_MAX_INSN_SIZE   15
#define CW_MAX_VARIABLES   CW_MAX_ARGUMENTS
#define CW_FLOAT_REGISTERS 32

/* Where a value comes from, or goes. */
enum cw_base {
	CW_BASE_NONE,
	CW_BASE_ZERO,
	CW_BASE_TEXT,			       /* its start */
	CW_BASE_PUSH,			       /* only to set: a new word on the stack */
	CW_BASE_REGISTER,		       /* plus its number in DWARF */
	CW_BASE_FLOAT = CW_BASE_REGISTER + 32, /* plus its number among those */
	CW_BASES = CW_BASE_FLOAT + CW_FLOAT_REGISTERS,
};

struct cw_insn_bytes {
	uint8_t size;
	uint8_t bytes[CW_MAX_INSN_SIZE];
};

/*
 * How to do what an instruction would: set a register, if any, and then run `code` in a slot.
 * Without code, go straight to `target`. Addresses count from the instruction's own.
 */
struct cw_step {
	struct cw_insn_bytes original;
	struct cw_insn_bytes code;
	uint8_t distance_at; /* where in `code` 32 bits count from the instruction's end, or 0 */
	bool branches; /* `code` may skip the jump that follows it, to reach one to `target` */
	uint8_t sets;  /* this enum cw_base, to `value` */
	uint8_t base;  /* `target` counts from this register instead */
	int64_t value;
	int64_t target;
};

/* It is base + offset, or the `size` bytes at that address. */
struct cw_variable {
	int32_t offset;
	uint8_t base;
	uint8_t size;
};

struct cw_plan_head {
	uint32_t build; /* cw_plan_build() */
	uint32_t points;
	uint32_t variables;
	uint32_t types; /* as in a struct cw_name */
};

struct cw_plan_point {
	uint32_t offset; /* in the text. They ascend */
	struct cw_step step;
	struct cw_variable variables[CW_MAX_VARIABLES];
};

struct cw_plan {
	char *out; /* where the next digit goes, or NULL to read */
	struct cw_span in;
	bool is_damaged;
	struct cw_plan_head head;
	uint32_t offset; /* of the last point */
};

/* The most digits that the head, a point or the checksum takes. */
#define CW_PLAN_PART_SIZE 192

uint32_t cw_plan_build(const uint8_t *build_id, size_t size);

/* To write: set `out` and `head`, and call these in turn. `start` is where `out` began. */
void cw_plan_pass_head(struct cw_plan *plan);
void cw_plan_pass_point(struct cw_plan *plan, struct cw_plan_point *point);
void cw_plan_seal(struct cw_plan *plan, const char *start);

/* To read: this takes the head, and cw_plan_pass_point() each point. */
struct cw_plan cw_plan_open(struct cw_span word);

#endif
