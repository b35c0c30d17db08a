/* patch.h: how the text is changed, and the log of those changes. */
#ifndef CALLWAKE_PATCH_H
#define CALLWAKE_PATCH_H

#include <callwake/base.h>

CW_BEGIN_DECLS

/* From the lightest to the heaviest. A batch takes the next one up where it has to. */
enum cw_protocol {
	CW_PROTOCOL_SWAP,
	CW_PROTOCOL_TRAP,
	CW_PROTOCOL_RENDEZVOUS,
	CW_PROTOCOLS,
};

enum cw_arming {
	CW_ARM_AT_BOOT, /* or at build: boot leaves a site alone that is armed already */
	CW_ARM_ON_DEMAND,
};

/* Zero is the default for each. */
struct cw_patch_options {
	enum cw_protocol protocol;
	enum cw_arming arming;
	unsigned timeout_ms; /* of any one wait; 0 means 1000 */

	/*
	 * QEMU's multi-threaded TCG can keep a translation of old bytes for ever. This writes
	 * every change once more after all CPUs have answered, and never swaps where QEMU's
	 * fetch is not atomic. No real CPU needs it.
	 */
	cw_bool qemu_rewrite;
};

struct cw_patch_status {
	struct cw_patch_options options;
	uint64_t batches[CW_PROTOCOLS];
	uint64_t ipi_rounds;
	uint64_t traps_emulated;
	size_t written_at_boot; /* instructions and pointers */
	size_t unusable_sites;	/* misaligned, out of reach, or not made of nops */
	cw_bool batch_pending;	/* a CPU did not answer; the next change completes the batch */
	cw_bool logging;
	size_t log_used; /* bytes */
	size_t log_size;
};

int cw_set_patch_options(const struct cw_patch_options *options);
int cw_get_patch_status(struct cw_patch_status *status);

/*
 * Logs every change of the text into `memory`, aligned to 8, starting with what each site holds
 * now. The log never overwrites: a change that does not fit is refused. Stopping forgets it.
 */
int cw_text_log_start(void *memory, size_t size);
int cw_text_log_stop(void);

/*
 * For code that is no module, such as a veneer of your own: call these after writing it and before
 * it runs, and after it last ran. They do nothing while the log is off.
 */
int cw_text_log_added(const void *code, size_t size);
int cw_text_log_removed(const void *code, size_t size);

CW_END_DECLS

#endif
