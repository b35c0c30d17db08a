/* key.c: static keys and static calls. Both are a nop that can become a jump. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/image.h"
#include "base/lock.h"
#include "patch/key.h"
#include "patch/patcher.h"
#include "patch/text.h"

/* As CW_LIST_JUMP() lays it out. */
struct jump {
	uintptr_t at;
	uintptr_t label; /* 0 in a static call, which jumps to the key's value */
	struct cw_key *key;
};

static const struct jump *jump_at(size_t index)
{
	return (const struct jump *)cw_image.jumps_start + index;
}

#define for_each_jump(jump)                        \
	for (const struct jump *jump = jump_at(0); \
	     (jump) < (const struct jump *)cw_image.jumps_end; (jump)++)

size_t cw_jump_count(void)
{
	return (size_t)((const struct jump *)cw_image.jumps_end - jump_at(0));
}

uintptr_t cw_jump_address(size_t index)
{
	return jump_at(index)->at;
}

/* A static call that is out of reach keeps its nop, and falls into a jump through its key. */
static cw_insn encode(const struct jump *jump, uintptr_t value)
{
	cw_insn insn;

	if (value && cw_isa.jump(jump->at, jump->label ?: value, &insn))
		return insn;
	return cw_text_nop();
}

static CW_FOLDS struct cw_edit edit_of(const struct jump *jump, uintptr_t from, uintptr_t to)
{
	return (struct cw_edit){ jump->at, encode(jump, from), encode(jump, to) };
}

static bool edit_in(const struct cw_batch *batch, const struct jump *jump, struct cw_edit *edit)
{
	if (jump->key != batch->key)
		return false;
	*edit = edit_of(jump, batch->key->patched, batch->value);
	return edit->before != edit->after;
}

static void list_jumps(const struct cw_batch *batch, struct cw_run *run)
{
	for_each_jump(jump) {
		struct cw_edit edit;

		if (edit_in(batch, jump, &edit))
			cw_run_add(run, edit.at, edit.after);
	}
}

static bool find_jump(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit)
{
	size_t low = 0;
	size_t high = cw_jump_count();

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (jump_at(middle)->at == at)
			return edit_in(batch, jump_at(middle), edit);
		if (jump_at(middle)->at < at)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

static void jumps_done(const struct cw_batch *batch)
{
	batch->key->patched = batch->value;
}

static const struct cw_batch_ops jump_ops = { list_jumps, find_jump, jumps_done };

/* Checks the edits into `survey`. Without one it makes them, as is safe with one CPU. */
static int check_or_write(const struct cw_key *key, uintptr_t from, uintptr_t to,
			  struct cw_survey *survey)
{
	for_each_jump(jump) {
		struct cw_edit edit;
		int error = 0;

		if (jump->key != key)
			continue;
		edit = edit_of(jump, from, to);
		if (edit.before == edit.after) {
			/* Turning a key on changes each of its jumps that is in reach. */
			if (jump->label && from != to)
				return cw_fail(CW_ERANGE,
					       "the static key at 0x%lx cannot reach 0x%lx",
					       (unsigned long)jump->at, (unsigned long)jump->label);
		} else if (CW_SMP || survey) {
			error = cw_survey_add(survey, &edit);
		} else if (!cw_text_write(edit.at, edit.after, cw_isa.insn_size)) {
			error = cw_text_unwritable(edit.at);
		}
		if (error)
			return error;
	}
	return 0;
}

static int patch_jumps(struct cw_key *key, uintptr_t value, const struct cw_survey *survey)
{
	const struct cw_batch batch = { &jump_ops, .key = key, .value = value };
	uintptr_t previous = key->value;
	int error;

	/* find_jump() searches the table of jumps, which `callwake prepare` sorts. */
	if (!cw_site_counts.is_prepared)
		return cw_fail(CW_EUNSUPPORTED, "keys need `callwake prepare` to run on the image");
	error = cw_patch_reserve(survey);
	if (error)
		return error;
	cw_store(&key->value, value);
	/* [target-before-nop] A nop falls into this pointer; pairs with each CPU's fetch of it. */
	cw_fence();
	error = cw_patch(&batch, survey);
	if (error && !cw_patch_will_complete())
		cw_store(&key->value, previous);
	return error;
}

/* Until `value` is stored, a nop falls into the old target, which is as good as the old jump. */
static int write_jumps(struct cw_key *key, uintptr_t value)
{
	int error = check_or_write(key, key->patched, value, NULL);

	if (error) {
		check_or_write(key, value, key->patched, NULL);
		return error;
	}
	key->patched = value;
	cw_store(&key->value, value);
	return 0;
}

int cw_key_change(struct cw_key *key, uintptr_t value)
{
	struct cw_survey survey = { 0 };
	int error = cw_patch_finish() ?: check_or_write(key, key->patched, value, &survey);

	if (error)
		return error;
	return CW_SMP ? patch_jumps(key, value, &survey) : write_jumps(key, value);
}

int cw_key_set(struct cw_key *key, bool on)
{
	return cw_lock() ?: cw_unlock(cw_key_change(key, on));
}

int cw_key_set_target(struct cw_key *key, uintptr_t target)
{
	if (!target)
		return cw_fail(CW_EINVAL, "a static call needs a target");
	/* Between two far targets only the pointer changes, and no batch tells the other CPUs. */
	return cw_lock() ?: cw_unlock(cw_key_change(key, target) ?: cw_cpus_fence());
}

bool cw_keys_lead_into(uintptr_t start, size_t size)
{
	for_each_jump(jump) {
		if (jump->key->value - start < size)
			return true;
	}
	return false;
}

int cw_keys_init(bool link_calls)
{
	struct cw_run run;

	/* An unlinked static call works too, through its pointer. The smallest builds save the
	 * code. */
	if (!CW_CONSOLE && !CW_HOOKS && cw_isa.nop == cw_isa.basic_nop)
		return 0;
	cw_run_begin(&run, cw_isa.insn_size);
	for_each_jump(jump) {
		if (!cw_text_holds(jump->at, cw_isa.insn_size))
			continue;
		if (link_calls && !jump->label)
			jump->key->patched = jump->key->value;
		cw_run_update(&run, jump->at, encode(jump, jump->key->patched), cw_isa.insn_size);
	}
	return cw_run_end(&run);
}
