/* recorder.h: the `function` and `graph` recorders, and which recorders are on. */
#ifndef CW_RECORD_RECORDER_H
#define CW_RECORD_RECORDER_H

#include <callwake.h>
#include <callwake/hook.h>

#include "hook/return.h"
#include "site/selection.h"

static inline uint32_t cw_site_word(uintptr_t resume, unsigned kind)
{
	return (uint32_t)(resume << CW_SITE_SHIFT) | kind;
}

/* With interrupts masked. The second closes the call in `frame`, which is `thread`'s. */
bool cw_record_entry(struct cw_cpu *cpu, unsigned kind, const struct cw_regs *regs);
bool cw_record_exit(struct cw_cpu *cpu, const struct cw_thread *thread,
		    const struct cw_frame *frame, bool returned);
void cw_record_unhooked(const struct cw_regs *regs);

cw_return_handler cw_graph_returned;

/* `hook` takes the selected sites, from its rival too, in place of the last one of its recorder. */
struct cw_recorder_change {
	struct cw_hook *hook;
	struct cw_selection selection;
	void (*commit)(const void *context); /* if set, runs when the change takes effect */
	const void *context;
	bool took_effect; /* which it can have done despite an error */
};

/* Under the command lock. */
int cw_recorder_select(struct cw_recorder_change *request);
int cw_recorders_off(void);
int cw_sources_set(unsigned sources);
enum cw_recorder cw_recorder_at(const struct cw_site *site);
struct cw_hook *cw_recorder_hook(unsigned recorder); /* the last one, or NULL */
struct cw_hook *cw_recorder_rival(const struct cw_hook *hook);

extern struct cw_hook cw_function_hook;
extern struct cw_hook cw_graph_hook;

#endif
