/* profile.h: calls and times per function. Under the command lock. */
#ifndef CW_RECORD_PROFILE_H
#define CW_RECORD_PROFILE_H

#include <callwake/hook.h>

#include "hook/return.h"
#include "patch/text.h"

struct cw_hook *cw_profile_prepare(size_t functions); /* NULL without memory */
void cw_profile_commit(const void *unused);
void cw_profile_tidy(void);
void cw_profile_forget(const struct cw_range *range); /* once no thread can be in it */
void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls);
int cw_profile_clear(void);

/* These two work in any context. The second adds to the innermost profiled call, masked. */
cw_return_handler cw_profile_returned;
void cw_profile_charge(struct cw_thread *thread, struct cw_absence absence);

#endif
