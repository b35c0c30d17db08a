/* log.c: the text log, from which the host rebuilds the text as it was at any instant. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "patch/log.h"
#include "patch/patcher.h"
#include "patch/text.h"

/* Under the command lock, except that an NMI may commit, and a late CPU ask if it is on. */
static struct {
	struct cw_text_record *records; /* NULL while the log is off */
	size_t capacity;
	size_t staged;
	size_t held_back;      /* for a later batch of the same command */
	uint64_t *commit_time; /* of the staged records */
	unsigned is_stamped;   /* somebody has set it, or is about to */
} text_log;

bool cw_text_log_is_on(void)
{
	return CW_TEXT_LOG && cw_load(&text_log.records);
}

int cw_text_log_open(void *memory, size_t size)
{
	if (!memory || (uintptr_t)memory % _Alignof(struct cw_text_record))
		return cw_fail(CW_EINVAL, "the text log needs memory that is aligned to 8");
	cw_assert_locked();
	cw_text_log_close();
	cw_store(&text_log.records, memory);
	cw_system.text_log.records = memory;
	text_log.capacity = size / sizeof(struct cw_text_record);
	return 0;
}

void cw_text_log_close(void)
{
	cw_store(&text_log.records, NULL);
	text_log.capacity = 0;
	cw_system.text_log.count = 0;
}

int cw_text_log_reserve(size_t records)
{
	size_t room = text_log.capacity - cw_system.text_log.count;

	/* One more, for the commit record. */
	if (!cw_text_log_is_on() || records + text_log.held_back < room)
		return 0;
	return cw_fail(CW_ELOGFULL, "the text log is full: this needs %zu bytes and %zu are left",
		       (records + text_log.held_back + 1) * sizeof(struct cw_text_record),
		       room * sizeof(struct cw_text_record));
}

void cw_text_log_hold_back(size_t records)
{
	text_log.held_back = records;
}

void cw_text_log_stage(enum cw_text_record_type type, const struct cw_edit *edit, size_t size)
{
	struct cw_text_record *record = &text_log.records[text_log.staged++];

	record->address = edit->at;
	record->before = edit->before;
	record->after = edit->after;
	record->type = type;
	record->size = (uint32_t)size;
}

/* Drops whatever was staged and never committed. */
void cw_text_log_begin(void)
{
	static const struct cw_edit commit = { .at = UINTPTR_MAX };

	text_log.staged = cw_system.text_log.count;
	text_log.commit_time = &text_log.records[text_log.staged].address;
	cw_store(&text_log.is_stamped, false);
	cw_text_log_stage(CW_TEXT_COMMIT, &commit, 0);
}

/* Never inlined: a hardware trace of this function orders the log against each CPU's path. */
__attribute__((noinline)) void cw_text_log_commit(void)
{
	uint64_t now;

	if (!cw_text_log_is_on())
		return;
	/* The first to come sets the time, which it has read before anyone runs the new text. */
	now = cw_clock();
	if (!cw_exchange(&text_log.is_stamped, true))
		*text_log.commit_time = now;
	cw_store(&cw_system.text_log.count, text_log.staged);
}

void cw_text_log_drain_trace(void)
{
	if (cw_text_log_is_on() && cw_system.port->drain_hardware_trace)
		cw_system.port->drain_hardware_trace();
}

const struct cw_text_record *cw_text_log_records(size_t *count, size_t *capacity)
{
	*count = cw_system.text_log.count;
	*capacity = text_log.capacity;
	return text_log.records;
}

size_t cw_text_log_code_records(size_t size)
{
	return (size + sizeof(cw_insn) - 1) / sizeof(cw_insn);
}

void cw_text_log_stage_code(enum cw_text_record_type type, uintptr_t at, const uint8_t *code,
			    size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(cw_insn)) {
		size_t part = size - done < sizeof(cw_insn) ? size - done : sizeof(cw_insn);
		struct cw_edit edit = { .at = at + done, .after = cw_insn_read(code + done, part) };

		if (type == CW_TEXT_CHANGE)
			edit.before = cw_insn_read((const uint8_t *)edit.at, part);
		cw_text_log_stage(type, &edit, part);
	}
}

size_t cw_text_log_region_records(size_t size)
{
	return 1 + cw_text_log_code_records(size);
}

void cw_text_log_stage_region(enum cw_text_record_type type, uintptr_t code, size_t size)
{
	struct cw_edit region = { code, 0, size };

	cw_text_log_stage(type, &region, 0);
	if (type == CW_TEXT_ADDED)
		cw_text_log_stage_code(CW_TEXT_CONTENT, code, (const uint8_t *)code, size);
}

int cw_text_log_region(enum cw_text_record_type type, uintptr_t code, size_t size)
{
	size_t records = cw_text_log_region_records(type == CW_TEXT_ADDED ? size : 0);
	int error = cw_patch_finish() ?: cw_text_log_reserve(records);

	if (!error && cw_text_log_is_on()) {
		cw_text_log_begin();
		cw_text_log_stage_region(type, code, size);
		cw_text_log_commit();
	}
	return error;
}

int cw_text_log_added(const void *code, size_t size)
{
	if (!CW_TEXT_LOG)
		return 0;
	return cw_lock() ?: cw_unlock(cw_text_log_region(CW_TEXT_ADDED, (uintptr_t)code, size));
}

int cw_text_log_removed(const void *code, size_t size)
{
	if (!CW_TEXT_LOG)
		return 0;
	return cw_lock() ?: cw_unlock(cw_text_log_region(CW_TEXT_REMOVED, (uintptr_t)code, size));
}
