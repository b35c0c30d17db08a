/* patch.h: the one way that live text changes. Callers hold the command lock. */
#ifndef CW_PATCH_PATCH_H
#define CW_PATCH_PATCH_H

#include <callwake/format.h>

#include "base/system.h"
#include "patch/isa.h"

#define CW_MAX_RANGES (1 + CW_MAX_MODULES)

/* A stretch of text: the image's first, then modules'. Changed under the command lock. */
struct cw_range {
	uintptr_t start;
	size_t size; /* 0 in a free one */
	uintptr_t alias;
	struct cw_site *sites; /* by ascending address */
	size_t site_count;
	uintptr_t trampolines[CW_TRAMPOLINES]; /* or their veneers */
};

extern struct cw_range cw_ranges[CW_MAX_RANGES];

static inline bool cw_range_holds(const struct cw_range *range, uintptr_t at, size_t size)
{
	/* [range-found] For interrupts, which have no lock; pairs with cw_range_open(). */
	size_t whole = cw_load_acquire(&range->size);

	return size <= whole && at - range->start <= whole - size;
}

const struct cw_range *cw_range_at(uintptr_t at, size_t size);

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

/* text.c: single accesses. Those that a batch repeats for every site are inline. */
extern cw_insn cw_text_nop; /* the one that this CPU takes */

static inline bool cw_text_holds(uintptr_t at, size_t size)
{
	return cw_range_holds(cw_ranges, at, size) || cw_range_at(at, size);
}

static inline cw_insn cw_text_read(uintptr_t at, size_t size)
{
	if (size == sizeof(uint32_t) && at % sizeof(uint32_t) == 0)
		return *(const volatile uint32_t *)at;
	if (size == sizeof(uint64_t) && at % sizeof(uint64_t) == 0)
		return *(const volatile uint64_t *)at;
	return cw_insn_read((const volatile uint8_t *)at, size);
}

bool cw_text_write(uintptr_t at, cw_insn bytes, size_t size);
bool cw_text_write_pointer(uintptr_t at, const void *pointer);
int cw_text_unwritable(uintptr_t at);

/* Before the code is shared: writes an instruction unless it is there, and counts it. */
int cw_text_write_at_boot(uintptr_t at, cw_insn insn);
extern size_t cw_text_written_at_boot;

/* rendezvous.c: calls `write` with every other CPU parked. NMIs may call it at the same time. */
int cw_rendezvous(void (*write)(void));
int cw_rendezvous_await_helpers(void);
void cw_rendezvous_nmi_enter(const struct cw_cpu *cpu);
void cw_rendezvous_nmi_exit(void);

/* log.c: records are staged first, so that committing them is one quick step. */
bool cw_text_log_is_on(void);
int cw_text_log_open(void *memory, size_t size);
void cw_text_log_close(void);
int cw_text_log_reserve(size_t records);
void cw_text_log_hold_back(size_t records);
void cw_text_log_begin(void);
void cw_text_log_stage(enum cw_text_record_type type, const struct cw_edit *edit, size_t size);
void cw_text_log_commit(void);
size_t cw_text_log_region_records(size_t size);
void cw_text_log_stage_region(enum cw_text_record_type type, uintptr_t code, size_t size);
int cw_text_log_region(enum cw_text_record_type type, uintptr_t code, size_t size);
void cw_text_log_drain_trace(void);
const struct cw_text_record *cw_text_log_records(size_t *count, size_t *capacity);

/* options.c */
int cw_patch_options_check(const struct cw_port *port, const struct cw_patch_options *options);
int cw_patch_options_set(const struct cw_patch_options *options);
int cw_text_log_restart(void *memory, size_t size);
int cw_text_log_end(void);

/* grace.c */
int cw_grace_hooks(void);
int cw_grace_sites(void);
void cw_grace_park_in_site(struct cw_thread *thread);
void cw_grace_leave_site(struct cw_thread *thread);

/* key.c */
int cw_keys_init(bool link_calls);
int cw_key_change(struct cw_key *key, uintptr_t value);
bool cw_keys_lead_into(uintptr_t start, size_t size);
size_t cw_jump_count(void);
uintptr_t cw_jump_address(size_t index);

#endif
