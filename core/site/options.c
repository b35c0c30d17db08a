/* options.c: the patcher's settings and status. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/wait.h"
#include "patch/log.h"
#include "patch/patcher.h"
#include "patch/text.h"
#include "site/options.h"
#include "site/switch.h"

#define MAX_TIMEOUT_MS 600000

int cw_patch_options_check(const struct cw_port *port, const struct cw_patch_options *options)
{
	if (options->timeout_ms > MAX_TIMEOUT_MS)
		return cw_fail(CW_EINVAL, "the time-out is at most %u ms", MAX_TIMEOUT_MS);
	if (CW_GATED && (options->protocol || options->arming))
		return cw_fail(CW_EUNSUPPORTED, "gated text is never patched");
	if (!CW_SMP)
		return options->protocol || options->arming ? cw_left_out(CW_SMP) : 0;
	if ((unsigned)options->protocol >= CW_PROTOCOLS ||
	    (unsigned)options->arming > CW_ARM_ON_DEMAND)
		return cw_fail(CW_EINVAL, "no such protocol or arming policy");
	if (options->protocol == CW_PROTOCOL_TRAP && !port->reports_breakpoints)
		return cw_fail(CW_EUNSUPPORTED, "the trap protocol needs calls to cw_breakpoint()");
	if (options->arming == CW_ARM_ON_DEMAND && cw_isa.saver_size != 0 && !port->reports_traps)
		return cw_fail(CW_EUNSUPPORTED, "on-demand arming needs calls to cw_trap_enter()");
	return 0;
}

static void want_idle(enum cw_site_state idle)
{
	cw_sites_may_be_plain |= idle == CW_SITE_PLAIN;
	cw_for_each_site(site)
		site->wanted = site->state >= CW_SITE_LIVE ? site->state : idle;
}

/*
 * cw_trap_enter() looks for threads inside sites only while arming is on demand. So that setting
 * comes before the first site turns plain, and goes after the last is armed.
 */
static int change_arming(enum cw_arming arming)
{
	enum cw_arming previous = cw_system.options.arming;
	int error;

	if (arming == CW_ARM_AT_BOOT) {
		want_idle(CW_SITE_ARMED);
		error = cw_sites_switch_savers(CW_ALL_SITES) ?: cw_sites_await_grace();
		if (error)
			return error;
		cw_store(&cw_system.options.arming, arming);
		cw_sites_may_be_plain = false;
		return 0;
	}

	cw_store(&cw_system.options.arming, arming);
	want_idle(cw_site_idle_state());
	error = cw_cpus_fence() ?: cw_sites_switch_savers(CW_ALL_SITES);
	if (error && !cw_patch_is_pending())
		cw_store(&cw_system.options.arming, previous);
	return error;
}

int cw_patch_options_set(const struct cw_patch_options *options)
{
	int error = cw_patch_options_check(cw_system.port, options);

	cw_assert_locked();
	if (CW_BATCHED && !error && options->arming != cw_system.options.arming)
		error = cw_patch_finish() ?: change_arming(options->arming);
	if (error)
		return error;

	cw_system.options.protocol = options->protocol;
	cw_system.options.timeout_ms = options->timeout_ms;
	cw_system.options.qemu_rewrite = options->qemu_rewrite;
	return 0;
}

int cw_set_patch_options(const struct cw_patch_options *options)
{
	return cw_lock() ?: cw_unlock(cw_patch_options_set(options));
}

int cw_get_patch_status(struct cw_patch_status *status)
{
	int error = cw_lock();

	if (error)
		return error;

	*status = (struct cw_patch_status){ 0 };
	if (CW_SMP)
		cw_patch_count(status);
	status->options.protocol = cw_system.options.protocol;
	status->options.arming = cw_system.options.arming;
	status->options.timeout_ms = cw_timeout_ms();
	status->options.qemu_rewrite = cw_system.options.qemu_rewrite;
	status->batch_pending = CW_SMP && cw_patch_is_pending();
	status->ipi_rounds = cw_system.ipi_rounds;
	status->written_at_boot = cw_text_written_at_boot;
	status->unusable_sites = cw_unusable_sites;
	status->logging =
		CW_TEXT_LOG && cw_text_log_records(&status->log_used, &status->log_size) != NULL;
	status->log_used *= sizeof(struct cw_text_record);
	status->log_size *= sizeof(struct cw_text_record);
	return cw_unlock(0);
}
