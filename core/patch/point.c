/* point.c: fills slots, has the patcher put traps in and take them out, and frees the slots. */
#include <callwake/probe.h>

#include "base/assert.h"
#include "base/cpus.h"
#include "base/image.h"
#include "base/memory.h"
#include "patch/log.h"
#include "patch/patcher.h"
#include "patch/point.h"

#if CW_PROBES

/* The low half of `visits` counts the threads that are parked, and the high half all that were. */
#define PARKED	    1u
#define EVER_PARKED (1u << 16)

#define for_each_point(point)                                            \
	for (struct cw_point *point = cw_points ? cw_points->all : NULL; \
	     (point) && (point) < cw_points->all + CW_PROBE_SLOTS; (point)++)

struct cw_points *cw_points;

static uintptr_t slot_of(const struct cw_point *point)
{
	return (uintptr_t)cw_image.probe_slots +
	       (size_t)(point - cw_points->all) * CW_PROBE_SLOT_SIZE;
}

static struct cw_point *owner_of_slot(uintptr_t pc)
{
	uintptr_t offset = pc - (uintptr_t)cw_image.probe_slots;

	if (offset >= (uintptr_t)CW_PROBE_SLOTS * CW_PROBE_SLOT_SIZE || !cw_load(&cw_points))
		return NULL;
	return &cw_points->all[offset / CW_PROBE_SLOT_SIZE];
}

/* The address that `pc`, in the point's slot, stands for. */
static uintptr_t origin_of(const struct cw_point *point, uintptr_t pc)
{
	uintptr_t offset = pc - slot_of(point);

	if (offset > point->step.code.size)
		return point->at + (uintptr_t)point->step.target;
	return offset ? point->at + point->step.original.size : point->at;
}

uintptr_t cw_real_pc(uintptr_t pc)
{
	const struct cw_point *point = owner_of_slot(pc);

	return point ? origin_of(point, pc) : pc;
}

bool cw_point_leave_slot(struct cw_probe_regs *regs)
{
	const struct cw_point *point = owner_of_slot(regs->pc);

	if (point)
		regs->pc = origin_of(point, regs->pc);
	return point;
}

uint16_t cw_point_park(uintptr_t pc)
{
	struct cw_point *point = owner_of_slot(pc);

	if (!point)
		return 0;
	/* [slot-parked] */
	cw_add(&point->visits, PARKED + EVER_PARKED);
	return (uint16_t)(point - cw_points->all + 1);
}

void cw_point_unpark(uint16_t slot)
{
	if (slot)
		cw_add(&cw_points->all[slot - 1].visits, -PARKED);
}

/*
 * The grace period of retired slots. It waits for no thread: one that is parked only keeps its own
 * slot. A thread may also be between two interrupts at one address, but the IPI parks that again.
 */
static int free_slots(void)
{
	int error;

	for_each_point(point)
		point->visits_seen = cw_load(&point->visits);
	error = cw_cpus_fence();
	for_each_point(point) {
		/* [slot-second-look] */
		bool is_steady = cw_load(&point->visits) == point->visits_seen;

		if (!error && point->at && !point->is_open && is_steady &&
		    point->visits_seen % EVER_PARKED == 0)
			point->at = 0;
	}
	return error;
}

int cw_points_begin(void)
{
	struct cw_points *points;

	cw_assert_locked();
	if (cw_points)
		return cw_patch_finish() ?: free_slots();
	if (!cw_system.port->reports_probes || !cw_system.port->reports_traps)
		return cw_fail(CW_EUNSUPPORTED,
			       "probes need port.reports_probes and port.reports_traps");
	if (!cw_text_holds((uintptr_t)cw_image.probe_slots,
			   (size_t)CW_PROBE_SLOTS * CW_PROBE_SLOT_SIZE))
		return cw_fail(CW_EUNREADABLE,
			       "the library's section .text.cw_probe_slots is outside the text");
	points = cw_alloc(sizeof(*points));
	if (!points)
		return cw_fail(CW_ENOMEM, "probes need %zu bytes from port.alloc", sizeof(*points));
	__builtin_memset(points, 0, sizeof(*points));
	/* [points-published] Pairs with the acquire in cw_point_at(). */
	cw_store_release(&cw_points, points);
	return cw_patch_finish();
}

static size_t slot_size(const struct cw_step *step)
{
	return step->code.size + (step->branches ? 2u : 1u) * cw_isa.insn_size;
}

static bool makes_sense(uintptr_t at, const struct cw_step *step)
{
	return at % cw_isa.trap_size == 0 && step->original.size >= cw_isa.trap_size &&
	       step->code.size % cw_isa.trap_size == 0 && slot_size(step) <= CW_PROBE_SLOT_SIZE &&
	       (!step->distance_at || step->distance_at + sizeof(int32_t) <= step->code.size) &&
	       (!step->base || cw_base_is_register(step->base)) &&
	       (!step->sets || step->sets == CW_BASE_PUSH || cw_base_is_register(step->sets));
}

static int check_bytes(uintptr_t at, const struct cw_insn_bytes *expected)
{
	if (!cw_text_holds(at, expected->size))
		return cw_fail(CW_EUNREADABLE, "0x%lx is outside the text", (unsigned long)at);
	for (size_t i = 0; i < expected->size; i++) {
		if (cw_text_read(at + i, 1) != expected->bytes[i])
			return cw_fail(
				CW_EUNEXPECTED,
				"the code at 0x%lx is not the image's; is a breakpoint set there, or an alternative?",
				(unsigned long)at);
	}
	return 0;
}

static void put_bytes(uint8_t *code, uint64_t bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		code[i] = (uint8_t)(bytes >> 8 * i);
}

/* False if the data that the instruction refers to is out of the slot's reach. */
static bool assemble(const struct cw_point *point, uint8_t code[CW_PROBE_SLOT_SIZE])
{
	const struct cw_step *step = &point->step;
	uintptr_t slot = slot_of(point);
	int64_t distance;

	__builtin_memcpy(code, step->code.bytes, step->code.size);
	for (size_t done = step->code.size; done < slot_size(step); done += cw_isa.insn_size) {
		cw_insn jump;

		if (!cw_isa.jump(slot + done, origin_of(point, slot + done), &jump))
			jump = cw_isa.trap;
		put_bytes(code + done, jump, cw_isa.insn_size);
	}
	if (!step->distance_at)
		return true;
	distance = (int32_t)cw_insn_read(code + step->distance_at, sizeof(int32_t)) +
		   (intptr_t)(point->at - slot);
	put_bytes(code + step->distance_at, (uint64_t)distance, sizeof(int32_t));
	return cw_fits_signed(distance, 32);
}

static int fill_slot(const struct cw_point *point)
{
	size_t size = slot_size(&point->step);
	uint8_t code[CW_PROBE_SLOT_SIZE];
	int error = cw_text_log_reserve(cw_text_log_region_records(size));

	if (error)
		return error;
	if (!assemble(point, code))
		return cw_fail(CW_ERANGE, "the data that 0x%lx uses is too far from the library",
			       (unsigned long)point->at);
	if (cw_text_log_is_on()) {
		cw_text_log_begin();
		cw_text_log_stage_code(CW_TEXT_CHANGE, slot_of(point), code, size);
		cw_text_log_commit();
	}
	return cw_text_write_unused(slot_of(point), code, size)
		       ? 0
		       : cw_text_unwritable(slot_of(point));
}

static struct cw_point *find_free_point(void)
{
	for_each_point(point) {
		if (!point->at)
			return point;
	}
	return NULL;
}

int cw_point_open(uintptr_t at, const struct cw_step *step, struct cw_point **found)
{
	struct cw_point **bucket = cw_point_bucket(cw_points, at);
	struct cw_point *point = *found = cw_point_at(at);
	int error;

	if (point)
		return 0;
	if (!makes_sense(at, step))
		return cw_fail(CW_EINVAL, "the plan is not for this architecture");
	error = check_bytes(at, &step->original);
	if (error)
		return error;
	point = find_free_point();
	if (!point)
		return cw_fail(CW_ENOMEM, "at most %u instructions can be probed at once",
			       CW_PROBE_SLOTS);

	point->at = at;
	point->step = *step;
	point->resume =
		step->code.size ? slot_of(point) : (step->base ? 0 : at) + (uintptr_t)step->target;
	error = step->code.size ? fill_slot(point) : 0;
	if (error)
		return error;
	point->is_open = true;
	point->next = *bucket;
	/* [point-published] Pairs with the acquire in cw_point_at(). */
	cw_store_release(bucket, point);
	*found = point;
	return 0;
}

static struct cw_edit edit_of(const struct cw_point *point)
{
	cw_insn original = cw_insn_read(point->step.original.bytes, cw_isa.trap_size);

	if (point->is_wanted)
		return (struct cw_edit){ point->at, original, cw_isa.trap };
	return (struct cw_edit){ point->at, cw_isa.trap, original };
}

static void list_edits(const struct cw_batch *batch, struct cw_run *run)
{
	(void)batch;
	for_each_point(point) {
		if (point->is_changing)
			cw_run_add(run, point->at, edit_of(point).after);
	}
}

static bool find_edit(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit)
{
	const struct cw_point *point = cw_point_at(at);

	(void)batch;
	if (point)
		*edit = edit_of(point);
	return point;
}

/* The text itself tells which points are trapping. */
static void nothing_to_note(const struct cw_batch *batch)
{
	(void)batch;
}

static int change_traps(void)
{
	static const struct cw_batch_ops ops = {
		.list = list_edits, .find = find_edit, .done = nothing_to_note, .is_of_traps = true
	};
	struct cw_survey survey = { 0 };

	for_each_point(point) {
		struct cw_edit edit;

		point->is_wanted = point->watches;
		edit = edit_of(point);
		point->is_changing =
			point->is_open && cw_text_read(edit.at, cw_isa.trap_size) == edit.before;
		if (point->is_changing) {
			cw_survey_kind(&survey, &edit);
			survey.edits++;
		}
	}
	return cw_patch_reserve(&survey) ?: cw_patch(&(struct cw_batch){ .ops = &ops }, &survey);
}

static void retire(struct cw_point *point)
{
	struct cw_point **link = cw_point_bucket(cw_points, point->at);

	while (*link != point)
		link = &(*link)->next;
	/* [point-unlinked] Passes on what was published before; pairs with cw_point_at(). */
	cw_store_release(link, point->next);
	point->is_open = false;
}

int cw_points_update(void)
{
	int error = cw_patch_finish();

	/* [slots-synced] */
	error = error ?: cw_text_resync_all();
	error = error ?: change_traps();
	/* [old-traps-handled] After a rendezvous, a CPU may be yet to look up a trap it met. */
	error = error ?: cw_text_resync_all();
	for_each_point(point) {
		if (!error && point->is_open && !point->watches)
			retire(point);
	}
	return error;
}

void cw_points_list(cw_code_visitor *visit, void *context)
{
	for_each_point(point) {
		if (point->is_open)
			visit(point->at, cw_isa.trap_size, context);
		/* Even a free one, as long as it differs from the image's. */
		if (cw_insn_read((const uint8_t *)slot_of(point), sizeof(cw_insn)))
			visit(slot_of(point), CW_PROBE_SLOT_SIZE, context);
	}
}

int cw_points_put_back(void)
{
	for_each_point(point) {
		if (point->is_open &&
		    !cw_text_write_unused(point->at, point->step.original.bytes, cw_isa.trap_size))
			return cw_text_unwritable(point->at);
	}
	return 0;
}

#elif !CW_MICROCONTROLLER

uintptr_t cw_real_pc(uintptr_t pc)
{
	return pc;
}

#endif
