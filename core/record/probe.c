/* probe.c: sets the probes that the host has planned, and ends them. */
#include "base/cpus.h"
#include "base/findings.h"
#include "base/lock.h"
#include "base/memory.h"
#include "format/printf.h"
#include "patch/key.h"
#include "patch/log.h"
#include "record/probe.h"
#include "record/recorder.h"
#include "record/recording.h"
#include "site/site.h"

#if CW_PROBES

#define NUMBERS (1u << 24) /* that a note can hold */

static struct table {
	struct cw_probe_total totals[CW_MAX_PROBES];
	struct cw_probe probes[CW_MAX_PROBES];
	struct cw_watch watches[CW_PROBE_SLOTS];
	uint32_t last_number;
} *table;

#define for_each(array, each)                                \
	for (__auto_type each = table ? table->array : NULL; \
	     (each) && (each) < table->array + CW_COUNT(table->array); (each)++)

static int allocate(void)
{
	if (table)
		return 0;
	table = cw_alloc(sizeof(*table));
	if (!table)
		return cw_fail(CW_ENOMEM, "probes need %zu bytes from port.alloc", sizeof(*table));
	__builtin_memset(table, 0, sizeof(*table));
	for_each(probes, probe)
		probe->total = &table->totals[probe - table->probes];
	/* [probes-published] For a crash, which has no lock; pairs with cw_dump_findings(). */
	cw_store_release(&cw_findings.probes, table->totals);
	return 0;
}

static struct cw_span place_in(const char *text)
{
	return (struct cw_span){ text, cw_span_find(cw_span_of(text), ' ') };
}

struct cw_span cw_probe_place(const struct cw_probe *probe)
{
	return place_in(probe->total->text);
}

struct cw_probe *cw_probe_after(const struct cw_probe *probe)
{
	uint64_t above = probe ? probe->total->number : 0;
	struct cw_probe *next = NULL;

	for_each(probes, each) {
		if (each->total->number > above &&
		    (!next || each->total->number < next->total->number))
			next = each;
	}
	return next;
}

struct cw_probe *cw_probe_set_at(struct cw_span place)
{
	for_each(probes, probe) {
		if (probe->points && cw_spans_equal(cw_probe_place(probe), place))
			return probe;
	}
	return NULL;
}

/* The one that has had this text, so that it counts on; or else a free one, or NULL. */
static struct cw_probe *find_room(const char *text)
{
	struct cw_probe *room = NULL;

	for_each(probes, probe) {
		if (!probe->total->number)
			room = room ?: probe;
		else if (cw_span_is(cw_span_of(text), probe->total->text))
			return probe;
	}
	return room;
}

static int refuse_patched_code(uintptr_t at)
{
	const struct cw_site *site = cw_site_before(at);

	if (site && at < cw_site_resume(site))
		return cw_fail(CW_EINVAL, "0x%lx is in a function's site", (unsigned long)at);
	for (size_t i = 0; i < cw_jump_count(); i++) {
		if (at - cw_jump_address(i) < cw_isa.insn_size)
			return cw_fail(CW_EINVAL, "0x%lx is a static key", (unsigned long)at);
	}
	return 0;
}

/* Each is a general register plus a constant, or what one load finds on the stack there. */
static bool are_plain(const struct cw_variable *variables, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		unsigned size = variables[i].size;

		if (!cw_base_is_register(variables[i].base) || size & (size - 1) ||
		    (size && !cw_system.port->is_stack))
			return false;
	}
	return true;
}

static int add_watch(struct cw_probe *probe, const struct cw_plan_point *planned)
{
	uintptr_t at = (uintptr_t)cw_image.text_start + planned->offset;
	struct cw_point *point;
	int error = refuse_patched_code(at) ?: cw_point_open(at, &planned->step, &point);

	if (error)
		return error;
	for_each(watches, watch) {
		if (watch->point)
			continue;
		*watch =
			(struct cw_watch){ .next = point->watches, .probe = probe, .point = point };
		__builtin_memcpy(watch->variables, planned->variables, sizeof(watch->variables));
		watch->is_plain = are_plain(watch->variables, probe->variables);
		/* [watch-published] Pairs with the acquire in cw_probe_hit(). */
		cw_store_release(&point->watches, watch);
		probe->points++;
		return 0;
	}
	return cw_fail(CW_ENOMEM, "at most %u instructions can be probed at once", CW_PROBE_SLOTS);
}

/* A CPU may be using them until the next cw_points_begin() or cw_points_update() is done. */
static void unlink_watches(struct cw_probe *probe)
{
	for_each(watches, watch) {
		struct cw_watch **link;

		if (!watch->point || watch->probe != probe)
			continue;
		for (link = &watch->point->watches; *link != watch;)
			link = &(*link)->next;
		/* [watch-unlinked] Passes on what was published; pairs with cw_probe_hit(). */
		cw_store_release(link, watch->next);
		watch->point = NULL;
	}
	probe->points = 0;
}

static int update_sources(void)
{
	unsigned sources = cw_recording.sources & ~CW_SOURCE_PROBES;

	for_each(probes, probe)
		sources |= probe->points ? CW_SOURCE_PROBES : 0;
	return cw_sources_adjust(sources);
}

int cw_probes_end(struct cw_probe *probe)
{
	size_t points = 0;
	int error;

	if (!(cw_recording.sources & CW_SOURCE_PROBES))
		return 0;
	for_each(probes, each)
		points += !probe || each == probe ? each->points : 0;
	/* A rendezvous wants room to log its undoing too. */
	error = cw_patch_finish() ?: cw_text_log_reserve(2 * points + 1);
	if (error)
		return error;
	for_each(probes, each) {
		if (!probe || each == probe)
			unlink_watches(each);
	}
	return cw_points_update() ?: update_sources();
}

static int check_plan(struct cw_plan plan, struct cw_span word)
{
	const struct cw_identity *is = &cw_system.header->is;
	struct cw_plan_point point;

	for (size_t i = 0; i < plan.head.points && !plan.is_damaged; i++)
		cw_plan_pass_point(&plan, &point);
	if (plan.is_damaged || cw_span_size(plan.in) || !plan.head.points)
		return cw_reject(word, "the plan is damaged or cut short");
	if (plan.head.build != cw_plan_build(is->build_id, (size_t)is->build_id_size))
		return cw_reject(word, "the plan is for another build of the image");
	return 0;
}

static int add_watches(struct cw_probe *probe, struct cw_plan plan)
{
	int error = cw_sources_adjust(cw_recording.sources | CW_SOURCE_PROBES);

	for (size_t i = 0; i < plan.head.points && !error; i++) {
		struct cw_plan_point point;

		cw_plan_pass_point(&plan, &point);
		error = add_watch(probe, &point);
	}
	return error ?: cw_points_update();
}

/* A probe that fails leaves its message, whatever happens here. */
static void give_up(struct cw_probe *probe, bool was_new)
{
	unlink_watches(probe);
	if (!cw_points_update() && !update_sources() && was_new && !cw_load(&probe->total->hits))
		probe->total->number = 0;
}

int cw_probe_set(const char *text, struct cw_span word)
{
	struct cw_plan plan = cw_plan_open(word);
	struct cw_probe *earlier = cw_probe_set_at(place_in(text));
	struct cw_probe *probe;
	int error = check_plan(plan, word) ?: cw_points_begin() ?: allocate();
	bool is_new;

	if (error)
		return error;
	probe = find_room(text);
	if (!probe)
		return cw_fail(CW_ENOMEM,
			       "there are %u probes; `clear` forgets those that have ended",
			       CW_MAX_PROBES);
	if (probe == earlier)
		return cw_points_update();

	is_new = !probe->total->number;
	if (is_new) {
		table->last_number = table->last_number % (NUMBERS - 1) + 1;
		cw_format(probe->total->text, CW_PROBE_TEXT_SIZE, "%s", text);
		probe->total->number = table->last_number;
	}
	probe->note = cw_note_word(CW_NOTE_PROBE, (uint32_t)probe->total->number);
	probe->variables = plan.head.variables;
	probe->types = plan.head.types;
	probe->callback = NULL;
	error = add_watches(probe, plan);
	if (error && !cw_patch_will_complete())
		give_up(probe, is_new);
	return error ?: earlier ? cw_probes_end(earlier) : 0;
}

void cw_probes_clear(void)
{
	for_each(probes, probe) {
		cw_store(&probe->total->hits, 0);
		if (!probe->points && !probe->triggers)
			probe->total->number = 0;
	}
}

static int refuse_place(const char *place)
{
	return cw_fail(CW_ENOMATCH, "no probe is set at '%s'", place ?: "");
}

static int attach(const char *place, cw_probe_callback *callback, void *data)
{
	struct cw_probe *probe = cw_probe_set_at(cw_span_of(place));
	int error;

	if (!probe)
		return refuse_place(place);
	cw_store(&probe->callback, NULL);
	/* [old-callback-left] Callbacks run with interrupts masked. */
	error = cw_cpus_fence();
	if (error)
		return error;
	probe->data = data;
	/* [callback-published] Pairs with the acquire in call_with_regs(). */
	cw_store_release(&probe->callback, callback);
	return cw_cpus_fence();
}

int cw_probe_attach(const char *place, cw_probe_callback *callback, void *data)
{
	if (CW_PRODUCTION)
		return cw_fail(CW_EUNSUPPORTED, "a production build has no callbacks at probes");
	return cw_lock() ?: cw_unlock(attach(place, callback, data));
}

int64_t cw_probe_hits(const char *place)
{
	int error = cw_lock();
	int64_t hits = -1;

	if (error)
		return error;
	cw_for_each_probe(probe) {
		if (cw_span_is(cw_probe_place(probe), place ?: ""))
			hits = (int64_t)cw_load(&probe->total->hits);
	}
	return cw_unlock(hits < 0 ? refuse_place(place) : 0) ?: hits;
}

#elif !CW_MICROCONTROLLER

#include <callwake/probe.h>

int cw_probe_attach(const char *place, cw_probe_callback *callback, void *data)
{
	(void)callback;
	(void)data;
	return (int)cw_probe_hits(place);
}

int64_t cw_probe_hits(const char *place)
{
	(void)place;
	return cw_left_out(CW_PROBES);
}

#endif
