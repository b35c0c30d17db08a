/* offsets.c: checks the numbers in <callwake/layout.h> that assembly relies on. */
#include <callwake/hook.h>

#include "base/header.h"
#include "format/isa.h"

#define CHECK_OFFSET(type, field, offset) \
	_Static_assert(offsetof(struct type, field) == (offset), #type "." #field " moved")

#if CW_MICROCONTROLLER || __SIZEOF_POINTER__ == 8
CHECK_OFFSET(cw_cpu, ring, CW_CPU_RING);
CHECK_OFFSET(cw_cpu, thread, CW_CPU_THREAD);
CHECK_OFFSET(cw_ring, next, CW_RING_NEXT);
CHECK_OFFSET(cw_ring, limit, CW_RING_LIMIT);
CHECK_OFFSET(cw_thread, top, CW_THREAD_TOP);
CHECK_OFFSET(cw_thread, last, CW_THREAD_LAST);
#endif

#if CW_MICROCONTROLLER
CHECK_OFFSET(cw_cpu, open_ring, CW_CPU_OPEN_RING);
CHECK_OFFSET(cw_ring, counter, CW_RING_COUNTER);
CHECK_OFFSET(cw_ring, turns, CW_RING_TURNS);
#elif __SIZEOF_POINTER__ == 8
CHECK_OFFSET(cw_cpu, tallies, CW_CPU_TALLIES);
CHECK_OFFSET(cw_cpu, self, CW_CPU_SELF);
CHECK_OFFSET(cw_cpu, options.floor, CW_CPU_FLOOR);
CHECK_OFFSET(cw_cpu, options.stale, CW_CPU_STALE);
CHECK_OFFSET(cw_cpu, options.min_ticks, CW_CPU_MIN_TICKS);
CHECK_OFFSET(cw_cpu, options.short_cost, CW_CPU_SHORT_COST);
CHECK_OFFSET(cw_cpu, options.watch_ticks, CW_CPU_WATCH_TICKS);
CHECK_OFFSET(cw_cpu, options.left_out_cost, CW_CPU_LEFT_OUT_COST);
CHECK_OFFSET(cw_cpu, options.left_out, CW_CPU_LEFT_OUT);
CHECK_OFFSET(cw_cpu, options.wants_stacks, CW_CPU_WANTS_STACKS);
CHECK_OFFSET(cw_ring, notes, CW_RING_NOTES);
CHECK_OFFSET(cw_ring, is_open, CW_RING_IS_OPEN);
CHECK_OFFSET(cw_ring, uncommitted, CW_RING_UNCOMMITTED);
CHECK_OFFSET(cw_tallies, multiplier, CW_TALLIES_MULTIPLIER);
CHECK_OFFSET(cw_tallies, size, CW_TALLIES_SIZE);
CHECK_OFFSET(cw_tallies, costs.inside, CW_TALLIES_INSIDE_COST);
CHECK_OFFSET(cw_tallies, costs.call, CW_TALLIES_CALL_COST);
CHECK_OFFSET(cw_tallies, costs.probe, CW_TALLIES_PROBE_COST);
CHECK_OFFSET(cw_tallies, costs.search, CW_TALLIES_SEARCH_COST);
CHECK_OFFSET(cw_tallies, costs.nested, CW_TALLIES_NESTED_COST);
CHECK_OFFSET(cw_tallies, costs.frame, CW_TALLIES_FRAME_COST);
CHECK_OFFSET(cw_tallies, entries, CW_TALLIES_ENTRIES);
CHECK_OFFSET(cw_tally, site, CW_TALLY_SITE);
CHECK_OFFSET(cw_tally, timed, CW_TALLY_TIMED);
CHECK_OFFSET(cw_tally, self, CW_TALLY_SELF);
CHECK_OFFSET(cw_tally, shortest, CW_TALLY_SHORTEST);
CHECK_OFFSET(cw_tally, longest, CW_TALLY_LONGEST);
CHECK_OFFSET(cw_tally, total, CW_TALLY_TOTAL);
CHECK_OFFSET(cw_tally, overhead, CW_TALLY_OVERHEAD);
CHECK_OFFSET(cw_tally, nested, CW_TALLY_NESTED);
CHECK_OFFSET(cw_thread, reported, CW_THREAD_REPORTED);
CHECK_OFFSET(cw_thread, overhead, CW_THREAD_OVERHEAD);
CHECK_OFFSET(cw_thread, scope, CW_THREAD_SCOPE);
CHECK_OFFSET(cw_thread, hook_depth, CW_THREAD_HOOK_DEPTH);
CHECK_OFFSET(cw_thread, in_callback, CW_THREAD_IN_CALLBACK);
CHECK_OFFSET(cw_thread, holds_up_grace, CW_THREAD_IN_CALLBACK + 1);
CHECK_OFFSET(cw_thread, accounted, CW_THREAD_ACCOUNTED);
CHECK_OFFSET(cw_thread, profile_overhead, CW_THREAD_PROFILE_OVERHEAD);
CHECK_OFFSET(cw_thread, profiled, CW_THREAD_PROFILED);
CHECK_OFFSET(cw_thread, absence.interrupted, CW_THREAD_INTERRUPTED);
CHECK_OFFSET(cw_thread, absence.switched_out, CW_THREAD_SWITCHED_OUT);
CHECK_OFFSET(cw_thread, bottom, CW_THREAD_BOTTOM);
CHECK_OFFSET(cw_hook, quick, CW_HOOK_QUICK);
#endif

CHECK_OFFSET(cw_frame, data, CW_FRAME_DATA);
CHECK_OFFSET(cw_frame, site, CW_FRAME_SITE);
CHECK_OFFSET(cw_frame, caller, CW_FRAME_CALLER);
CHECK_OFFSET(cw_frame, sp, CW_FRAME_SP);
CHECK_OFFSET(cw_short_slot, what, CW_SHORT_SLOT_WHAT);
CHECK_OFFSET(cw_slot, time, CW_SLOT_TIME);
CHECK_OFFSET(cw_slot, what, CW_SLOT_WHAT);
CHECK_OFFSET(cw_slot, detail, CW_SLOT_DETAIL);
_Static_assert(sizeof(struct cw_frame) == CW_FRAME_SIZE, "cw_frame changed size");
_Static_assert(sizeof(struct cw_tally) == CW_TALLY_SIZE, "cw_tally changed size");
_Static_assert(sizeof(struct cw_slot) == CW_SLOT_SIZE, "cw_slot changed size");

#define CHECK_WORD(which, what)                                                     \
	_Static_assert(((which) << 8 | CW_NOTE_WORD << 2 | CW_KIND_NOTE) == (what), \
		       #what " is wrong")

CHECK_WORD(CW_VALUE_ARGUMENT, CW_WORD_ARGUMENT);
CHECK_WORD(CW_VALUE_RESULT, CW_WORD_RESULT);
CHECK_WORD(CW_VALUE_HIDDEN, CW_WORD_HIDDEN);

_Static_assert(CW_GATE_FUNCTION == CW_TRAMPOLINE_FUNCTION && CW_GATE_GRAPH == CW_TRAMPOLINE_GRAPH &&
		       CW_GATE_COMMON == CW_TRAMPOLINES,
	       "a gate holds a trampoline's number");
