/* tracing.c: the rings, the freeze, streams, crashes and the profile, under commands. */
#include "firmware.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/header.h"
#include "base/lock.h"
#include "base/system.h"
#include "record/buffer.h"
#include "record/calibrate.h"
#include "record/filter.h"
#include "record/filtered.h"
#include "record/freeze.h"
#include "record/hold.h"
#include "record/profile.h"
#include "record/recorder.h"
#include "record/send.h"
#include "record/stops.h"
#include "record/tallies.h"

#define COMMANDS     5
#define SMALL_BUFFER 1024
#define LARGE_BUFFER 8192
#define FREEZE_TICKS 4

static bool commands_have_ended;

static void select_first(struct cw_hook *hook, int (*commit)(void *context), void *context)
{
	struct cw_recorder_change change = { hook, select_functions(1), .commit = commit,
					     .context = context };

	must(cw_recorder_select(&change));
}

static void record_calls(void)
{
	must(cw_lock());
	select_first(&cw_function_hook, NULL, NULL);
	cw_unlock(0);
}

static void start_recording(void)
{
	firmware_start();
	record_calls();
}

/* Enough for several lines, and for a lap of the ring if `calls` is large. */
static void record_beforehand(size_t bytes, unsigned calls)
{
	start_recording();
	must(cw_set_buffer(bytes, CW_KEEP_NEWEST));
	while (calls--)
		numbered_call();
}

static void call_meanwhile(void)
{
	while (!commands_have_ended) {
		numbered_call();
		spin();
	}
}

static void rename_and_call_meanwhile(void)
{
	while (!commands_have_ended) {
		cw_thread_rename(cw_this_thread(), "caller");
		numbered_call();
		spin();
	}
}

static void come_and_call_and_go(void)
{
	while (!commands_have_ended) {
		cpu_come_online();
		numbered_call();
		cpu_mask(true);
		cpu_go_offline();
		spin();
	}
}

static void freeze_meanwhile(void)
{
	while (!commands_have_ended) {
		if (!choose(8) && cw_freeze_after(choose(2) * FREEZE_TICKS))
			cw_write_back_frozen_trace();
		spin();
	}
}

static int commit_filter(void *unused)
{
	(void)unused;
	cw_filter_set(CW_RECORDER_FUNCTION,
		      &(struct cw_filter){ .cpus = { { 0, choose(2) } }, .cpu_ranges = 1 },
		      (struct cw_hidden_costs){ 0, 0 });
	return cw_filters_publish();
}

static void filter_calls(void)
{
	must(cw_lock());
	select_first(cw_filtered_hook(CW_RECORDER_FUNCTION), commit_filter, NULL);
	cw_unlock(0);
}

static int commit_profile(void *tables)
{
	cw_profile_swap(tables);
	/* This round of IPIs can time out, so nothing may rely on it. */
	return choose(2) ? cw_filters_publish() : 0;
}

static void profile_calls(void)
{
	struct cw_profile_tables tables;

	must(cw_lock());
	must(cw_profile_allocate(&tables, 1, cw_calibrate_profile()));
	select_first(&cw_profile_hook, commit_profile, &tables);
	cw_profile_free(&tables);
	cw_unlock(0);
}

static void start_profile(void)
{
	firmware_start();
	profile_calls();
}

static void give_ring_command(void)
{
	switch (choose(8)) {
	case 0:
		must(cw_pause() ?: cw_resume());
		break;
	case 1:
		must(cw_dump());
		break;
	case 2:
		must(cw_set_buffer(choose(2) ? SMALL_BUFFER : LARGE_BUFFER, choose(2)));
		break;
	case 3:
		must(cw_lock() ?: cw_unlock(cw_recorders_off()));
		record_calls();
		break;
	default:
		must(cw_clear());
	}
}

static void give_profile_command(void)
{
	if (choose(2))
		profile_calls();
	else
		must(cw_clear());
}

static void repeat(void (*command)(void))
{
	for (int i = 0; i < COMMANDS; i++)
		command();
	commands_have_ended = true;
}

static void change_rings(void)
{
	repeat(give_ring_command);
}

static void change_filters(void)
{
	repeat(filter_calls);
}

static void change_profiles(void)
{
	repeat(give_profile_command);
}

static void freeze_once(void)
{
	cw_freeze();
}

static void freeze_much_later(void)
{
	cw_freeze_after(UINT32_MAX);
}

static void check_not_frozen(void)
{
	must(cw_lock());
	if (cw_is_frozen())
		violation("a freeze came before its time");
	cw_unlock(0);
}

/* As a switch to another thread can, this gives the ring its limit back. */
static void renew_limit(void)
{
	cw_thread_silence(true);
	cw_thread_silence(false);
}

static void check_rings_are_stopped(void)
{
	cw_for_each_ring(cw_system.header, ring) {
		if (ring->limit)
			violation("a ring goes on recording after a freeze");
	}
}

static void cut_profile(void)
{
	cw_profile_cut(0);
}

/* As the next call does after a command has taken the table away. */
static void renew_tallies(void)
{
	cpu_mask(true);
	cw_store(&cw_this_cpu()->tallies, NULL);
	cw_profile_follow(cw_this_cpu());
	cpu_mask(false);
}

static void check_profile_is_cut(void)
{
	cw_for_each_cpu(cpu) {
		if (cpu->tallies && cpu->thread->profile_epoch != cw_system.profile_epoch)
			violation("a profile goes on counting calls from before a cut");
	}
}

static void fill_small_ring(void)
{
	record_beforehand(SMALL_BUFFER, 100);
}

static void stream_for_a_while(void)
{
	must(cw_stream_start());
	while (calls_made() < 300)
		must(cw_stream_drain() < 0);
	must(cw_stream_stop());
	commands_have_ended = true;
}

static void call_busily(void)
{
	while (!commands_have_ended)
		numbered_call();
}

#define BACKLOG 400

static void start_stream_with_backlog(void)
{
	record_beforehand(LARGE_BUFFER, BACKLOG);
	must(cw_stream_start());
}

static void drain_until_crash(void)
{
	while (cw_stream_drain() >= 0)
		spin();
}

static void crash_soon(void)
{
	for (unsigned wait = choose(24); wait; wait--)
		spin();
	crash();
	commands_have_ended = true;
}

static void check_backlog_was_sent(void)
{
	if (calls_sent() + most_calls_in_a_line() < BACKLOG)
		violation("a crash cost the stream more than one line");
}

static void give_commands_until_crash(void)
{
	int error;

	do {
		unsigned which = choose(4);

		if (which == 0)
			error = cw_dump();
		else if (which == 1)
			error = cw_stream_start() ?: cw_stream_stop();
		else
			error = cw_set_buffer(choose(2) ? SMALL_BUFFER : LARGE_BUFFER,
					      CW_KEEP_NEWEST);
	} while (!error);
}

/* A crash never lets go, so a command that waits for it has to time out. */
static void fill_small_ring_impatiently(void)
{
	fill_small_ring();
	must(cw_set_patch_options(&(struct cw_patch_options){ .timeout_ms = 10 }));
}

static void call_a_little(void)
{
	for (unsigned calls = choose(16); calls && !commands_have_ended; calls--)
		numbered_call();
}

static void dump_frozen(void)
{
	cw_send_trace(model_port.write, false);
	commands_have_ended = true;
}

/* As a `dump` trigger does. */
static void freeze_and_dump(void)
{
	for (unsigned wait = choose(8); wait; wait--)
		spin();
	cw_freeze_after(0);
	cw_lock_or_defer(dump_frozen);
}

static void take_the_lock(void)
{
	for (int i = 0; i < 4; i++)
		must(cw_lock() ?: cw_unlock(0));
}

static void defer_dump(void)
{
	cw_lock_or_defer(dump_frozen);
}

static void freeze_beforehand(void)
{
	start_recording();
	must(cw_pause());
	cw_freeze();
}

static void check_dumped(void)
{
	if (!commands_have_ended)
		violation("work that was left for the lock's holder was never done");
}

static unsigned marks_begun;

/* A mark is one event, and a record that is none. */
static void make_marks(void)
{
	for (int i = 0; i < 8; i++) {
		marks_begun++;
		cw_record_mark(CW_MARK_INSTANT, "mark", false, 0);
	}
	commands_have_ended = true;
}

static void count_marks(void)
{
	struct cw_counts counts;

	for (uint64_t before = 0; !commands_have_ended; before = counts.made) {
		cw_cpu_count_events(cw_system.cpus, &counts);
		if (counts.made < before || counts.made > marks_begun)
			violation("%lu events were counted after %lu, of %u", counts.made, before,
				  marks_begun);
	}
}

#define TICKING .budget.ticking = true
#define NMIS	.nmi = numbered_call, .budget.nmis = 4

const struct scenario tracing_scenarios[] = {
	{ "rings", THREE(change_rings, call_meanwhile, freeze_meanwhile), TICKING, NMIS,
	  .set_up = start_recording },
	{ "rings-offline", TWO(change_rings, come_and_call_and_go), TICKING, .late_cpus = 1,
	  .set_up = start_recording },
	{ "filters", TWO(change_filters, rename_and_call_meanwhile), TICKING, NMIS,
	  .set_up = firmware_start },
	{ "profile", THREE(change_profiles, call_meanwhile, freeze_meanwhile), TICKING, NMIS,
	  .set_up = start_profile },
	{ "freeze", TWO(freeze_once, renew_limit), .set_up = start_recording,
	  .check_end = check_rings_are_stopped },
	{ "profile-cut", TWO(cut_profile, renew_tallies), .set_up = start_profile,
	  .check_end = check_profile_is_cut },
	{ "freeze-later", TWO(freeze_much_later, check_not_frozen), .set_up = start_recording },
	{ "freeze-dump", THREE(freeze_and_dump, call_busily, call_a_little), TICKING,
	  .set_up = fill_small_ring },
	{ "deferred", TWO(take_the_lock, defer_dump), TICKING, .set_up = freeze_beforehand,
	  .check_end = check_dumped },
	{ "stream", TWO(stream_for_a_while, call_busily), TICKING, NMIS,
	  .set_up = fill_small_ring },
	{ "crash-stream", THREE(call_a_little, drain_until_crash, crash_soon), TICKING,
	  .slow_callbacks = true, .set_up = start_stream_with_backlog,
	  .check_end = check_backlog_was_sent },
	{ "crash-commands", THREE(call_a_little, give_commands_until_crash, crash_soon), TICKING,
	  .set_up = fill_small_ring_impatiently },
	{ "counts", TWO(make_marks, count_marks), .set_up = start_recording },
	{ NULL },
};
