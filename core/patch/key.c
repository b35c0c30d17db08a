/* key.c: static keys and static calls. Both are a nop that can become a jump. */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/image.h"
#include "base/lock.h"
#include "format/isa.h"
#include "patch/key.h"
#include "patch/patcher.h"
#include "patch/text.h"

/* As CW_LIST_JUMP() lays it out. */
struct jump {
	uintptr_t at;
	uintptr_t label; /* 0 in a static call, which jumps to the key's value */
	struct cw_key *key;
};

/* Under the command lock. */
static struct cw_key *changing;
static uintptr_t changing_to;

static const struct jump *jump_at(size_t index)
{
	return (const struct jump *)cw_image.jumps_start + index;
}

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
	return cw_text_nop;
}

static bool jump_edit(size_t index, struct cw_edit *edit)
{
	const struct jump *jump = jump_at(index);

	edit->at = jump->at;
	if (jump->key != changing)
		return false;
	edit->before = encode(jump, changing->patched);
	edit->after = encode(jump, changing_to);
	return edit->before != edit->after;
}

static void jumps_done(void)
{
	changing->patched = changing_to;
}

static const struct cw_batch jump_batch = { cw_jump_count, jump_edit, jumps_done };

static int check_reach(const struct cw_key *key)
{
	for (size_t i = 0; i < cw_jump_count(); i++) {
		const struct jump *jump = jump_at(i);
		cw_insn insn;

		if (jump->key == key && jump->label && !cw_isa.jump(jump->at, jump->label, &insn))
			return cw_fail(CW_ERANGE, "the static key at 0x%lx cannot reach 0x%lx",
				       jump->at, jump->label);
	}
	return 0;
}

int cw_key_change(struct cw_key *key, uintptr_t value)
{
	uintptr_t previous = key->value;
	struct cw_survey survey;
	int error;

	/* The patcher searches the table of jumps, which `callwake prepare` sorts. */
	if (!cw_site_counts.is_prepared)
		return cw_fail(CW_EUNSUPPORTED, "keys need `callwake prepare` to run on the image");
	error = cw_patch_finish() ?: check_reach(key);
	if (error)
		return error;

	changing = key;
	changing_to = value;
	error = cw_patch_survey(&jump_batch, &survey);
	if (error)
		return error;

	cw_store(&key->value, value);
	/* [target-before-nop] A nop falls into this pointer; pairs with each CPU's fetch of it. */
	cw_fence();
	error = cw_patch_surveyed(&jump_batch, survey);
	if (error && !cw_patch_will_complete())
		cw_store(&key->value, previous);
	return error;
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
	for (size_t i = 0; i < cw_jump_count(); i++) {
		if (jump_at(i)->key->value - start < size)
			return true;
	}
	return false;
}

int cw_keys_init(bool link_calls)
{
	for (size_t i = 0; i < cw_jump_count(); i++) {
		const struct jump *jump = jump_at(i);
		int error;

		if (!cw_text_holds(jump->at, cw_isa.insn_size))
			continue;
		if (link_calls && !jump->label)
			jump->key->patched = jump->key->value;
		error = cw_text_write_at_boot(jump->at, encode(jump, jump->key->patched));
		if (error)
			return error;
	}
	return 0;
}
