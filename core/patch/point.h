/*
 * point.h: breakpoints that stay, each with a slot in which its instruction runs out of line.
 *
 *   free -> open -> trapping -> open -> retired -> free
 *
 * A point traps while it has watchers. It is found by its address from before its trap is written
 * until after that is gone. It is retired then, but a thread may still be stopped in its slot.
 */
#ifndef CW_PATCH_POINT_H
#define CW_PATCH_POINT_H

#include <callwake/config.h>

#if CW_PROBES

#include <callwake/probe.h>

#include "format/plan.h"
#include "patch/text.h"

struct cw_watch;

struct cw_point {
	uintptr_t at;		  /* 0 in a free one */
	struct cw_point *next;	  /* with the same hash */
	struct cw_watch *watches; /* its owner's */
	uintptr_t resume;	  /* its slot, or where the instruction goes */
	struct cw_step step;
	uint32_t visits; /* by interrupts that stopped a thread in its slot */
	uint32_t visits_seen;
	bool is_open;
	bool is_changing; /* in the pending batch, */
	bool is_wanted;	  /* and in which direction */
};

static inline bool cw_base_is_register(uint8_t base)
{
	return base >= CW_BASE_REGISTER && base < CW_BASE_REGISTER + CW_GENERAL_REGISTERS;
}

#define CW_POINT_BUCKETS 256

struct cw_points {
	struct cw_point *buckets[CW_POINT_BUCKETS];
	struct cw_point all[CW_PROBE_SLOTS];
};

extern struct cw_points *cw_points; /* NULL until the first is opened */

/*
 * Under the command lock, in this order. The first frees the slots that it can, and the last puts
 * traps in and takes them out, as `watches` say. After it, no CPU sees a watch that was unlinked.
 */
int cw_points_begin(void);
int cw_point_open(uintptr_t at, const struct cw_step *step, struct cw_point **point);
int cw_points_update(void);

void cw_points_list(cw_code_visitor *visit, void *context); /* all that they have changed */
int cw_points_put_back(void);				    /* no other CPU may run */

/* The rest run with interrupts masked. */
static inline struct cw_point **cw_point_bucket(struct cw_points *points, uintptr_t at)
{
	return &points->buckets[(at ^ at >> 8) % CW_POINT_BUCKETS];
}

static inline struct cw_point *cw_point_at(uintptr_t at)
{
	/* [points-found] Pairs with the release in cw_points_begin(). */
	struct cw_points *points = cw_load_acquire(&cw_points);
	struct cw_point **link = points ? cw_point_bucket(points, at) : NULL;

	while (link) {
		/* [point-found] Pairs with the release in cw_point_open(). */
		struct cw_point *point = cw_load_acquire(link);

		if (!point || point->at == at)
			return point;
		link = &point->next;
	}
	return NULL;
}

static inline void cw_point_step(const struct cw_point *point, struct cw_probe_regs *regs)
{
	const struct cw_step *step = &point->step;

	regs->pc = point->resume + (step->base ? regs->reg[step->base - CW_BASE_REGISTER] : 0);
	if (step->sets == CW_BASE_PUSH) {
		regs->reg[CW_STACK_POINTER] -= sizeof(uintptr_t);
		*(uintptr_t *)regs->reg[CW_STACK_POINTER] = point->at + (uintptr_t)step->value;
	} else if (step->sets) {
		regs->reg[step->sets - CW_BASE_REGISTER] = point->at + (uintptr_t)step->value;
	}
}

/* A slot ends in a trap where no jump reaches. False if `pc` is in no slot. */
bool cw_point_leave_slot(struct cw_probe_regs *regs);

/* Around an interrupt. The first gives the slot that holds `pc`, from 1, or else 0. */
uint16_t cw_point_park(uintptr_t pc);
void cw_point_unpark(uint16_t slot);

#else

#define cw_points_list(visit, context) ((void)0)
#define cw_points_put_back()	       0
#define cw_point_park(pc)	       0
#define cw_point_unpark(slot)	       ((void)0)

#endif
#endif
