/*
 * patcher.h: changes instructions that other CPUs may be executing. Under the command lock.
 *
 * The owner of the instructions checks them in one pass, which makes a survey. Then it hands them
 * over as a batch. Without CW_SMP there are no batches: the owner writes them itself, as at boot.
 */
#ifndef CW_PATCH_PATCHER_H
#define CW_PATCH_PATCHER_H

#include <callwake/key.h>
#include <callwake/patch.h>

#include "patch/text.h"

/* Replaces one instruction. */
struct cw_edit {
	uintptr_t at;
	cw_insn before;
	cw_insn after;
};

/* What the patcher must know of a batch before it begins. Start with zeros. */
struct cw_survey {
	size_t edits;
	bool cannot_swap;
	bool cannot_trap;
};

/* Rules out the protocols that cannot make this edit, or any other of its kind. */
void cw_survey_kind(struct cw_survey *survey, const struct cw_edit *edit);

/* Checks an edit in every way, and counts it. */
int cw_survey_add(struct cw_survey *survey, const struct cw_edit *edit);

/*
 * A view of a table as edits, so that a batch of any size needs no memory. The patcher keeps a
 * copy, since a batch that times out outlives its command. The breakpoint handler and NMIs read
 * the table too, so the edits must stay the same until done() is called.
 */
struct cw_batch {
	const struct cw_batch_ops *ops;
	union {
		struct cw_bounds sites;
		struct {
			struct cw_key *key;
			uintptr_t value;
		};
	};
};

struct cw_batch_ops {
	/* Adds each edit's new instruction to the run. */
	void (*list)(const struct cw_batch *batch, struct cw_run *run);
	/* False if no edit is at that address. */
	bool (*find)(const struct cw_batch *batch, uintptr_t at, struct cw_edit *edit);
	/* The text holds every edit, and every CPU has seen it. */
	void (*done)(const struct cw_batch *batch);
	/* Each edit puts a trap in or takes one out, and so is only as long as that. */
	bool is_of_traps;
};

/* Fails if the text log has no room for the batch. Call it before changing anything else. */
int cw_patch_reserve(const struct cw_survey *survey);

/*
 * After an error the text is valid, and either as it was or, if cw_patch_will_complete(), on its
 * way to the new state.
 */
int cw_patch(const struct cw_batch *batch, const struct cw_survey *survey);
bool cw_patch_is_pending(void);
bool cw_patch_will_complete(void);
int cw_patch_resume(void);

/* Completes the batch that an error left. Call it before changing any table behind a batch. */
static CW_FOLDS int cw_patch_finish(void)
{
	return CW_SMP ? cw_patch_resume() : 0;
}

int cw_text_resync_all(void);
void cw_patch_count(struct cw_patch_status *status);

#endif
