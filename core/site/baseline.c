/* baseline.c: starts the text log with what all changeable code holds, and stops it. */
#include "base/lock.h"
#include "patch/alternative.h"
#include "patch/key.h"
#include "patch/log.h"
#include "patch/point.h"
#include "site/options.h"
#include "site/site.h"

/* All that may differ from the image's file. */
static void list_changeable(cw_code_visitor *visit, void *context)
{
	cw_for_each_site(site)
		visit(cw_site_saver(site), cw_isa.saver_size + cw_isa.insn_size, context);
	for (size_t i = 0; i < cw_jump_count(); i++)
		visit(cw_jump_address(i), cw_isa.insn_size, context);
	cw_alternatives_list(visit, context);
	cw_points_list(visit, context);
}

static void count_records(uintptr_t at, size_t size, void *count)
{
	(void)at;
	*(size_t *)count += cw_text_log_code_records(size);
}

static void stage_baseline(uintptr_t at, size_t size, void *unused)
{
	(void)unused;
	if (cw_text_holds(at, size))
		cw_text_log_stage_code(CW_TEXT_BASELINE, at, (const uint8_t *)at, size);
}

int cw_text_log_restart(void *memory, size_t size)
{
	size_t needed = 1;
	int error;

	if (!CW_TEXT_LOG)
		return cw_left_out(CW_TEXT_LOG);
	list_changeable(count_records, &needed);
	for (size_t i = 1; i < CW_MAX_RANGES; i++)
		needed += cw_ranges[i].size ? cw_text_log_region_records(cw_ranges[i].size) : 0;
	needed *= sizeof(struct cw_text_record);
	if (size < needed)
		return cw_fail(CW_ENOMEM, "the text log needs %zu bytes just to list the sites",
			       needed);
	error = cw_patch_finish() ?: cw_text_log_open(memory, size);
	if (error)
		return error;

	cw_text_log_begin();
	for (const struct cw_range *module = &cw_ranges[1]; module < cw_ranges + CW_MAX_RANGES;
	     module++) {
		if (module->size)
			cw_text_log_stage_region(CW_TEXT_ADDED, module->start, module->size);
	}
	list_changeable(stage_baseline, NULL);
	cw_text_log_commit();
	return 0;
}

int cw_text_log_start(void *memory, size_t size)
{
	return cw_lock() ?: cw_unlock(cw_text_log_restart(memory, size));
}

int cw_text_log_end(void)
{
	int error = cw_patch_finish();

	if (CW_TEXT_LOG && !error)
		cw_text_log_close();
	return error;
}

int cw_text_log_stop(void)
{
	return cw_lock() ?: cw_unlock(cw_text_log_end());
}
