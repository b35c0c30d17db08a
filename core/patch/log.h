/* log.h: the text log. */
#ifndef CW_PATCH_LOG_H
#define CW_PATCH_LOG_H

#include <callwake/format.h>

#include "patch/patcher.h"

/* Records are staged first, so that committing them is one quick step. */
bool cw_text_log_is_on(void);
int cw_text_log_open(void *memory, size_t size);
void cw_text_log_close(void);
int cw_text_log_reserve(size_t records);
void cw_text_log_hold_back(size_t records);
void cw_text_log_begin(void);
void cw_text_log_stage(enum cw_text_record_type type, const struct cw_edit *edit, size_t size);
void cw_text_log_commit(void);
size_t cw_text_log_code_records(size_t size);
/* Stages `code` as what `at` holds, or for a change, as what it is about to. */
void cw_text_log_stage_code(enum cw_text_record_type type, uintptr_t at, const uint8_t *code,
			    size_t size);
size_t cw_text_log_region_records(size_t size);
void cw_text_log_stage_region(enum cw_text_record_type type, uintptr_t code, size_t size);
int cw_text_log_region(enum cw_text_record_type type, uintptr_t code, size_t size);
void cw_text_log_drain_trace(void);
const struct cw_text_record *cw_text_log_records(size_t *count, size_t *capacity);

#endif
