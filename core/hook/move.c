/* move.c: works out what a change of subscribers does to each site, and does or undoes it. */
#include "hook/move.h"
#include "hook/set.h"
#include "site/switch.h"

/* What a change does to one site. Neighbours are mostly alike, and then share a move. */
struct move {
	struct cw_hook *from;
	struct cw_hook *to;
	unsigned old_marks;
	unsigned marks;
	unsigned state;
};

static struct cw_hook *without(struct cw_hook *set, const struct cw_hook *hook)
{
	if (!CW_SHARING)
		return set == hook ? &cw_hook_nobody : set;
	return set && hook ? cw_hook_set_remove(set, hook) : set;
}

static struct cw_hook *with(struct cw_hook *set, struct cw_hook *hook)
{
	if (!CW_SHARING)
		return hook;
	return set && hook ? cw_hook_set_add(set, hook) : set;
}

static struct cw_hook *set_after(struct cw_hook *set, unsigned marks,
				 const struct cw_change *change)
{
	if (!(marks & change->selection.mark))
		return without(set, change->leaving);
	if (change->leaving != change->joining)
		set = without(set, change->leaving);
	return with(without(set, change->displaced), change->joining);
}

/* Goes back through the sets that set_after() went through, so it needs no new list node. */
static CW_FOLDS struct cw_hook *set_before(struct cw_hook *set, unsigned marks,
					   const struct cw_change *change)
{
	bool stayed = marks & CW_SITE_WAS_HELD && change->leaving == change->joining;

	if (marks & change->selection.mark && !(CW_SHARING && stayed))
		set = without(set, change->joining);
	if (marks & CW_SITE_WAS_DISPLACED)
		set = with(set, change->displaced);
	if (marks & CW_SITE_WAS_HELD)
		set = with(set, change->leaving);
	return set;
}

static CW_FOLDS bool is_direct(const struct cw_hook *set)
{
	return CW_HOOKS && set->direct && !set->entry && !set->returned;
}

static CW_FOLDS bool reads_floats(const struct cw_hook *set)
{
	return CW_FLOATS && set->flags & CW_HOOK_READS_FLOATS;
}

static CW_HOT unsigned state_for(const struct cw_site *site, const struct cw_hook *set)
{
	if (set == &cw_hook_nobody)
		return cw_site_idle_state();
	if (is_direct(set))
		return cw_site_direct_state(site, (uintptr_t)set->direct);
	/* A trampoline cannot see a site's marks, nor its types. */
	if (CW_CONSOLE && set->trampoline == CW_TRAMPOLINE_FILTERED_GRAPH &&
	    (site->marks & (CW_SITE_KEPT_SECOND | CW_SITE_KEPT_THIRD) ||
	     (reads_floats(set) && site->has_floats)))
		return CW_SITE_LIVE + CW_TRAMPOLINE_COMMON;
	return CW_SITE_LIVE + set->trampoline;
}

/* Adds the marks that set_before() needs. */
static CW_FOLDS unsigned marks_for_undoing(const struct cw_hook *set, unsigned marks,
					   const struct cw_change *change)
{
	marks &= ~(CW_SITE_WAS_HELD | CW_SITE_WAS_DISPLACED);
	if (cw_hook_set_has(set, change->leaving))
		marks |= CW_SITE_WAS_HELD;
	if (marks & change->selection.mark && cw_hook_set_has(set, change->displaced))
		marks |= CW_SITE_WAS_DISPLACED;
	return marks;
}

/* Keeps each subscriber's count of sites in step with the pointers. */
static CW_FOLDS void count_moved(struct cw_hook *from, struct cw_hook *to, size_t sites)
{
	cw_hook_set_count(to, (int32_t)sites);
	cw_hook_set_count(from, -(int32_t)sites);
}

/* With one CPU, sites go one by one, and a call is switched along with its pointer. */
static CW_FOLDS int move_one(enum cw_pass pass, const struct cw_range *range, struct cw_site *site,
			     const struct move *move)
{
	uintptr_t at = cw_site_call(site);
	int error = 0;

	if (pass == CW_PASS_CHECK)
		site->marks = (uint8_t)move->marks;
	if (site->state != move->state) {
		cw_insn insn =
			cw_call_in(range, at, pass == CW_PASS_CHECK ? site->state : move->state);

		if (pass == CW_PASS_CHECK)
			return cw_text_expect(at, insn);
		site->state = (uint8_t)move->state;
		error = cw_text_write(at, insn, cw_isa.insn_size);
	}
	if (error || pass == CW_PASS_CHECK || move->to == move->from)
		return error;
	error = cw_text_write(cw_site_pointer(site), cw_pointer_to(move->to, site),
			      CW_POINTER_SIZE);
	if (!error)
		count_moved(move->from, move->to, 1);
	return error;
}

static CW_FOLDS int move_gate(enum cw_pass pass, struct cw_site *site, const struct move *move)
{
	if (pass == CW_PASS_CHECK)
		return cw_gate_admit(move->to);
	cw_gate_switch(site, move->to, move->state);
	count_moved(move->from, move->to, 1);
	return 0;
}

/* Out of line, a loop has all the registers to itself. */
#define OWN_LOOP __attribute__((noinline))

/* A site with a tagged pointer shares none, which saves all others a test. */
static CW_FOLDS bool shares_move(const struct cw_site *site, const struct move *move)
{
	return cw_text_read(cw_site_pointer(site), CW_POINTER_SIZE) == (uintptr_t)move->from &&
	       site->marks == move->old_marks;
}

/*
 * Checks `first` and the neighbours that share its move. Returns the site after them, or NULL if
 * one holds unexpected bytes.
 */
OWN_LOOP static struct cw_site *check_alike(const struct cw_range *range, struct cw_site *first,
					    const struct cw_site *end, struct move move,
					    struct cw_survey *survey)
{
	const unsigned old_state = first->state;
	const struct cw_callee callee = cw_callee_in(range, old_state);
	const bool changes = cw_site_call_changes(old_state, move.state);
	struct cw_site *site = first;

	/* Whether a direct call reaches its target depends on the site, and so do its types. */
	if (is_direct(move.to) || reads_floats(move.to))
		end = first + 1;
	do {
		uintptr_t at = cw_site_call(site);

		if (changes && cw_text_expect(at, cw_call_to(callee, at)))
			return NULL;
		site->wanted = (uint8_t)move.state;
		site->marks = (uint8_t)move.marks;
		site++;
	} while (site < end && shares_move(site, &move) && site->state == old_state);

	if (changes)
		cw_sites_survey_calls(first, (size_t)(site - first), survey);
	return site;
}

/* Writes the pointers of `site` and the neighbours that share its move. Returns the next site. */
OWN_LOOP static struct cw_site *point_alike(struct cw_site *site, const struct cw_site *end,
					    struct move move, struct cw_run *pointers)
{
	const uintptr_t pointer = cw_pointer_to(move.to, site);

	if (cw_has_tagged_pointers(move.to))
		end = site + 1;
	do {
		uintptr_t at = cw_site_pointer(site);

		if (move.to != move.from)
			cw_run_add(pointers, at, pointer);
		site++;
	} while (site < end && shares_move(site, &move));
	return site;
}

/* Returns false if there is no free list node for it. */
static CW_FOLDS bool find_move(enum cw_pass pass, const struct cw_site *site,
			       const struct cw_change *change, struct move *move)
{
	move->from = cw_site_subscriber(site);
	move->old_marks = site->marks;
	move->marks = marks_for_undoing(move->from, site->marks, change);
	if (pass == CW_PASS_UNDO)
		move->to = set_before(move->from, site->marks, change);
	else
		move->to = set_after(move->from, site->marks, change);
	if (CW_SHARING && !move->to)
		return false;
	move->state = state_for(site, move->to);
	return true;
}

static CW_FOLDS int move_range(const struct cw_range *range, enum cw_pass pass,
			       const struct cw_change *change, struct cw_survey *survey,
			       struct cw_run *pointers)
{
	const struct cw_site *end = cw_end_of_sites_in(range, change->selection.bounds);
	struct cw_site *site = cw_first_site_in(range, change->selection.bounds);

	for (struct cw_site *next; site < end; site = next) {
		struct move move;

		if (!find_move(pass, site, change, &move))
			return CW_ENOMEM;
		if (!CW_BATCHED) {
			int error = CW_GATED ? move_gate(pass, site, &move)
					     : move_one(pass, range, site, &move);

			if (error)
				return error;
			next = site + 1;
		} else if (pass == CW_PASS_CHECK) {
			next = check_alike(range, site, end, move, survey);
			if (!next)
				return CW_EUNEXPECTED;
		} else {
			next = point_alike(site, end, move, pointers);
			/* [refused-recounted] The write counted refused pointers too. */
			if (pass == CW_PASS_UNDO)
				move.from = set_after(move.to, move.old_marks, change);
			count_moved(move.from, move.to, (size_t)(next - site));
		}
	}
	return 0;
}

int cw_move_sites(enum cw_pass pass, const struct cw_change *change, struct cw_survey *survey)
{
	struct cw_run pointers;

	if (!CW_GATED)
		cw_run_begin(&pointers, CW_POINTER_SIZE);
	cw_for_each_range(range) {
		int error = move_range(range, pass, change, survey, &pointers);

		if (error)
			return error;
	}
	return CW_GATED ? 0 : cw_run_end(&pointers);
}
