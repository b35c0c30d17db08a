/* patcher.h: the one way that live text changes. Callers hold the command lock. */
#ifndef CW_PATCH_PATCHER_H
#define CW_PATCH_PATCHER_H

#include <callwake/patch.h>

#include "format/isa.h"

/* Replaces one instruction. */
struct cw_edit {
	uintptr_t at;
	cw_insn before;
	cw_insn after;
};

/*
 * A view of a table as edits, so that a batch of any size needs no memory. The breakpoint handler
 * and NMIs read it too: its answers must not change until done() is called.
 */
struct cw_batch {
	size_t (*count)(void);
	/* Always sets `at`, which ascends with `index`. False if that entry stays as it is. */
	bool (*edit)(size_t index, struct cw_edit *edit);
	/* The text holds every edit, and every CPU has seen it. */
	void (*done)(void);
};

#define cw_for_each_edit(batch, edit_)                                            \
	for (size_t index_ = 0, end_ = (batch)->count(); index_ < end_; index_++) \
		if ((batch)->edit(index_, edit_))

/* The two halves of cw_patch(). The first says whether the batch will do, and changes nothing. */
struct cw_survey {
	size_t edits;
	enum cw_protocol protocol;
};

int cw_patch_survey(const struct cw_batch *batch, struct cw_survey *survey);
int cw_patch_surveyed(const struct cw_batch *batch, struct cw_survey survey);

/*
 * After an error the text is valid, and either as it was or, if cw_patch_will_complete(), on its
 * way to the new state.
 */
int cw_patch(const struct cw_batch *batch);
bool cw_patch_is_pending(void);
bool cw_patch_will_complete(void);

/* Completes the batch that an error left. Call it before changing any table behind a batch. */
int cw_patch_finish(void);

int cw_text_resync_all(void);
void cw_patch_count(struct cw_patch_status *status);

#endif
