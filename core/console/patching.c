/* patching.c: the `patch` command. */
#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/system.h"
#include "console/command.h"
#include "console/parse.h"
#include "console/status.h"
#include "format/span.h"
#include "site/options.h"

/* Memory for the log that this command started, if any. Under the command lock. */
static void *log_memory;

static int replace_log(void *memory, size_t size)
{
	int error = memory ? cw_text_log_restart(memory, size) : cw_text_log_end();

	cw_free(error ? memory : log_memory);
	if (!error)
		log_memory = memory;
	return error;
}

static int set_log(struct cw_span rest)
{
	struct cw_span after = rest;
	struct cw_span value;
	size_t bytes;
	void *memory;
	int error;

	cw_next_word(&after, &value);
	if (cw_word_is(value, "off"))
		return cw_expect_end(after) ?: replace_log(NULL, 0);
	error = cw_take_size(&rest, &bytes) ?: cw_expect_end(rest);
	if (error)
		return error;
	memory = cw_alloc(bytes);
	if (!memory)
		return cw_fail(CW_ENOMEM, "no memory for a log of %zu bytes", bytes);
	return replace_log(memory, bytes);
}

static int change_setting(struct cw_span word, struct cw_span rest)
{
	enum {
		PROTOCOL,
		ARMING,
		TIMEOUT,
		QEMU_REWRITE,
		LOG
	};
	static const char *const settings[] = { "protocol",	"arming", "timeout",
						"qemu-rewrite", "log",	  NULL };
	static const char *const switches[] = { "off", "on", NULL };
	struct cw_patch_options options = cw_system.options;
	uint64_t number = 0;
	int setting;
	int value;

	setting = cw_parse_choice(word, settings);
	if (setting == LOG)
		return set_log(rest);
	cw_next_word(&rest, &word);
	value = setting < 0 ? setting : cw_expect_end(rest);
	if (value)
		return value;

	switch (setting) {
	case PROTOCOL:
		value = cw_parse_choice(word, cw_protocol_names);
		options.protocol = (enum cw_protocol)value;
		break;
	case ARMING:
		value = cw_parse_choice(word, cw_arming_names);
		options.arming = (enum cw_arming)value;
		break;
	case TIMEOUT:
		value = cw_parse_number(word, UINT32_MAX, &number);
		options.timeout_ms = (unsigned)number;
		break;
	default:
		value = cw_parse_choice(word, switches);
		options.qemu_rewrite = value;
		break;
	}
	return value < 0 ? value : cw_patch_options_set(&options);
}

int cw_run_patch(struct cw_span rest)
{
	struct cw_span setting;

	if (!cw_next_word(&rest, &setting))
		return cw_print_patch_status();
	return cw_lock() ?: cw_unlock(change_setting(setting, rest));
}
