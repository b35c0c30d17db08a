/* publishing.c: modules and threads that come and go, under readers that hold no lock. */
#include "firmware.h"
#include "base/atomic.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/thread.h"
#include "hook/dispatch.h"
#include "format/isa.h"
#include "patch/text.h"
#include "record/mapping.h"
#include "site/site.h"

#define MODULE_START ((uintptr_t)text + IMAGE_SIZE)
#define MODULE_SIZE  (TEXT_SIZE - IMAGE_SIZE)

static bool has_ended;

static void load_and_unload(void)
{
	static const struct cw_names names;
	static uintptr_t sites[] = { MODULE_START };
	const struct cw_module module = { "m", MODULE_START, .size = MODULE_SIZE, .names = &names };
	struct cw_mapping *mapping;
	struct cw_range *range;

	must(cw_lock());
	range = cw_range_open(MODULE_START, MODULE_SIZE, ALIAS + IMAGE_SIZE);
	mapping = cw_mapping_begin(&module);
	must(cw_range_connect(range, 0));
	must(cw_sites_add(range, sites, CW_COUNT(sites), &cw_hook_nobody));
	must(cw_range_close(range));
	cw_mapping_end(mapping);
	TOUCH(sites, sizeof(sites), PLAIN_WRITE);
	cw_unlock(0);
	has_ended = true;
}

/* As an interrupt does that lands in the module. */
static void look_into_module(void)
{
	while (!has_ended) {
		uintptr_t irq = cw_irq_save();

		cw_sites_split_at(MODULE_START + CW_POINTER_SIZE);
		cw_irq_restore(irq);
		find_module(MODULE_START);
	}
}

static void add_and_remove_threads(void)
{
	static struct {
		struct cw_thread thread;
		struct cw_frame frames[2];
	} threads[MAX_THREADS][2];

	for (size_t i = 0; i < 2; i++)
		cw_thread_add(&threads[current_thread()][i].thread, "added",
			      threads[current_thread()][i].frames, 2);
	cw_thread_remove(&threads[current_thread()][0].thread);
}

static bool has_no_id(struct cw_thread *thread, void *unused)
{
	(void)unused;
	TOUCH(&thread->id, sizeof(thread->id), PLAIN_READ);
	return !thread->id;
}

static void add_thread(void)
{
	static struct cw_thread thread;
	static struct cw_frame frames[2];

	cw_thread_add(&thread, "added", frames, CW_COUNT(frames));
}

static void walk_threads_after_crash(void)
{
	cw_system.crashed = true;
	if (cw_threads_any(has_no_id, NULL))
		violation("a thread was listed before it was whole");
}

const struct scenario publishing_scenarios[] = {
	{ "module", TWO(load_and_unload, look_into_module) },
	{ "threads", TWO(add_and_remove_threads, add_and_remove_threads) },
	{ "threads-crash", TWO(add_thread, walk_threads_after_crash) },
	{ NULL },
};
