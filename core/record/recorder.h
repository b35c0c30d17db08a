/* recorder.h: the `function` and `graph` recorders, and which recorders are on. */
#ifndef CW_RECORD_RECORDER_H
#define CW_RECORD_RECORDER_H

#include <callwake.h>
#include <callwake/hook.h>

#include "hook/return.h"
#include "record/ring.h"
#include "site/selection.h"

static inline uint32_t cw_site_word(uintptr_t resume, unsigned kind)
{
	return (uint32_t)((resume - CW_CODE_BIT) << CW_SITE_SHIFT) | kind;
}

/* These three run with interrupts masked. */
static inline bool cw_record_entry(struct cw_cpu *cpu, unsigned kind, const struct cw_regs *regs)
{
	return cw_ring_put(cpu, cw_site_word(regs->pc, kind),
			   (uint32_t)cw_real_return(regs->caller, regs->sp - 1));
}

/* Closes the call in `frame`, which is `thread`'s. */
static inline bool cw_record_exit(struct cw_cpu *cpu, const struct cw_thread *thread,
				  const struct cw_frame *frame, bool returned)
{
	uint32_t entry = cw_site_word(frame->site, CW_KIND_ENTRY);

	if (thread != cpu->thread)
		return cw_ring_note(cpu, CW_NOTE_LATE_EXIT, thread->id, entry);
	if (!returned)
		return cw_ring_note(cpu, CW_NOTE_UNWOUND, 0, entry);
	return cw_ring_put(cpu, cw_site_word(frame->site, CW_KIND_EXIT), 0);
}

static inline void cw_record_unhooked(struct cw_cpu *cpu, const struct cw_regs *regs)
{
	cw_ring_note(cpu, CW_NOTE_UNHOOKED, 0, cw_site_word(regs->pc, CW_KIND_ENTRY));
}

cw_return_handler cw_graph_returned;

/* `hook` takes the selected sites, from its rival too, in place of the last one of its recorder. */
struct cw_recorder_change {
	struct cw_hook *hook;
	struct cw_selection selection;

	/* For a recorder with options. Both run while the rings are held. */
	void (*swap_marks)(void *context); /* before the change, and again if that fails */
	int (*commit)(void *context);	   /* once it has taken effect */
	void *context;
	bool took_effect; /* which it can have done despite an error */
};

/* Under the command lock. */
int cw_recorder_select(struct cw_recorder_change *request);
int cw_recorders_off(void);
int cw_profile_off(void);
int cw_sources_set(unsigned sources);
int cw_sources_adjust(unsigned sources); /* the same, without a gap if it can be helped */
enum cw_recorder cw_recorder_at(const struct cw_site *site);
struct cw_hook *cw_recorder_hook(unsigned recorder); /* the last one, or NULL */
void cw_recorders_follow_move(uintptr_t distance);
struct cw_hook *cw_recorder_rival(const struct cw_hook *hook);

extern struct cw_hook cw_function_hook;
extern struct cw_hook cw_graph_hook;

#endif
