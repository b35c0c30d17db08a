/* thread.h: the list of threads. */
#ifndef CW_BASE_THREAD_H
#define CW_BASE_THREAD_H

#include "base/header.h"

/* Calls `visit` on each thread until it returns true, and says whether it did. */
typedef bool cw_thread_visitor(struct cw_thread *thread, void *context);

bool cw_threads_any(cw_thread_visitor *visit, void *context);

/* Cuts a name to fit, and replaces its control characters. */
void cw_copy_name(char to[CW_NAME_SIZE], const char *from);

void cw_thread_set_name(struct cw_thread *thread, const char *name);

/* Among living and recently removed threads. */
bool cw_thread_name_of(uint32_t id, struct cw_thread_name *found);

/* Once there is a header, and before any other CPU runs. */
void cw_threads_start(uint32_t first_id);

#endif
