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
static CW_HOT cw_insn encode(const struct jump *jump, uintptr_t value)
{
	cw_insn insn;

	if (value && cw_isa.jump(jump->at, jump->label ?: value, &insn))
		return insn;
	return cw_text_nop();
}

static bool edit_in(const struct cw_batch *batch, const struct jump *jump, struct cw_edit *edit)
{
	if (jump->key != batch->key)
		return false;
	*edit = (struct cw_edit){ jump->at, encode(jump, batch->key->patched),
				  encode(jump, batch->value) };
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

static const struct cw_batch_ops jump_ops = { .list = list_jumps,
					      .find = find_jump,
					      .done = jumps_done };

/* Unlike a static call, a key has no other way to its label. */
static CW_FOLDS int check_reach(const struct jump *jump, uintptr_t value, cw_insn insn)
{
	if (!value || !jump->label || insn != cw_text_nop())
		return 0;
	return cw_fail(CW_ERANGE, "the static key at 0x%lx cannot reach 0x%lx",
		       (unsigned long)jump->at, (unsigned long)jump->label);
}

static int survey_jumps(const struct cw_batch *batch, struct cw_survey *survey)
{
	/* find_jump() searches the table of jumps, which `callwake prepare` sorts. */
	if (!cw_site_counts.is_prepared)
		return cw_fail(CW_EUNSUPPORTED, "keys need `callwake prepare` to run on the image");

	for_each_jump(jump) {
		struct cw_edit edit = { 0 };
		int error = 0;

		if (edit_in(batch, jump, &edit))
			error = cw_survey_add(survey, &edit);
		else if (jump->key == batch->key)
			error = check_reach(jump, batch->value, edit.after);
		if (error)
			return error;
	}
	return 0;
}

static int change_by_batch(struct cw_key *key, uintptr_t value)
{
	const struct cw_batch batch = { &jump_ops, .key = key, .value = value };
	struct cw_survey survey = { 0 };
	uintptr_t previous = key->value;
	int error = cw_patch_finish() ?: survey_jumps(&batch, &survey) ?: cw_patch_reserve(&survey);

	if (error)
		return error;
	cw_store(&key->value, value);
	/* [target-before-nop] A nop falls into this pointer; pairs with each CPU's fetch of it. */
	cw_fence();
	error = cw_patch(&batch, &survey);
	if (error && !cw_patch_will_complete())
		cw_store(&key->value, previous);
	return error;
}

/* Checks that the key's jumps are as they are for `value`, or makes them so. */
static int check_or_write(const struct cw_key *key, uintptr_t value, bool writes)
{
	for_each_jump(jump) {
		cw_insn insn;
		int error;

		if (jump->key != key)
			continue;
		insn = encode(jump, value);
		if (writes)
			error = check_reach(jump, value, insn)
					?: cw_text_write(jump->at, insn, cw_isa.insn_size);
		else
			error = cw_text_check(jump->at, insn);
		if (error)
			return error;
	}
	return 0;
}

/* For one CPU. Until `value` is stored, a new nop falls into the old target, as the old jump led
 * there. */
static int change_directly(struct cw_key *key, uintptr_t value)
{
	int error;

	if (value == key->patched)
		return 0;
	error = check_or_write(key, key->patched, false);
	if (error)
		return error;
	error = check_or_write(key, value, true);
	if (error) {
		check_or_write(key, key->patched, true);
		return error;
	}
	key->patched = value;
	cw_store(&key->value, value);
	return 0;
}

int cw_key_change(struct cw_key *key, uintptr_t value)
{
	if (!CW_GATED)
		return CW_SMP ? change_by_batch(key, value) : change_directly(key, value);
	cw_store(&key->value, value);
	return 0;
}

int cw_key_set(struct cw_key *key, bool on)
{
	/* Without a batch, nothing else tells the other CPUs. */
	return cw_lock() ?: cw_unlock(cw_key_change(key, on) ?: CW_GATED ? cw_cpus_fence() : 0);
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
	int error;

	/* A static call also works unlinked, through its pointer. Small builds leave it so. */
	if (CW_GATED || (!CW_HOOKS && !CW_NAMES && cw_isa.nop == cw_isa.basic_nop))
		return 0;
	cw_run_begin_at_boot(&run, cw_isa.insn_size);
	for_each_jump(jump) {
		if (!cw_text_holds(jump->at, cw_isa.insn_size))
			continue;
		if (link_calls && !jump->label)
			jump->key->patched = jump->key->value;
		error = cw_run_update(&run, jump->at, encode(jump, jump->key->patched),
				      cw_isa.insn_size);
		if (error)
			return error;
	}
	return cw_run_end(&run);
}

int cw_keys_put_back(void)
{
	int error = 0;

	for_each_jump(jump) {
		if (jump->label)
			jump->key->value = 0;
		jump->key->patched = 0;
		if (!CW_GATED && !error && cw_text_holds(jump->at, cw_isa.insn_size) &&
		    !cw_isa.is_nops(cw_text_read(jump->at, cw_isa.insn_size)))
			error = cw_text_write(jump->at, cw_text_nop(), cw_isa.insn_size);
	}
	return error;
}

/* A loader sets a static call's pointer to its first target, but the jump has moved along. */
void cw_keys_follow_move(const struct cw_shift *text)
{
	for_each_jump(jump) {
		if (!jump->label && jump->key->patched) {
			jump->key->patched = cw_shifted(text, jump->key->patched);
			jump->key->value = jump->key->patched;
		}
	}
}
