/* image.c: the symbols of linker/callwake.ld, and the offsets that assembly relies on. */
#include <callwake/config.h>
#include <callwake/hook.h>

#include "base/header.h"
#include "base/image.h"

extern const char cw_text_start[], cw_text_end[];
extern struct cw_site cw_sites_start[];
extern const uintptr_t cw_jumps_start[], cw_jumps_end[];
extern const char cw_names_start[];
extern const uint32_t cw_build_id_start[], cw_build_id_end[];

__attribute__((section(".cw_sites"))) struct cw_site_counts cw_site_counts;

#if CW_CONSOLE
/* The room for the commands of `callwake prepare -c`. */
__attribute__((section(".cw_startup"))) const char cw_startup_start[CW_STARTUP_SIZE] = "";
#else
#define cw_startup_start ""
#endif

/* Tells callwake.ld to leave no room for names, and `callwake prepare` to write none. */
#if !CW_NAMES
__asm__(".globl cw_names_left_out\n"
	".hidden cw_names_left_out\n"
	".set cw_names_left_out, 1");
#endif

const struct cw_image cw_image = {
	.text_start = cw_text_start,
	.text_end = cw_text_end,
	.sites = cw_sites_start,
	.jumps_start = cw_jumps_start,
	.jumps_end = cw_jumps_end,
	.names = (const struct cw_names *)cw_names_start,
	.startup_commands = cw_startup_start,
	.build_id_start = cw_build_id_start,
	.build_id_end = cw_build_id_end,
};

#define CHECK_OFFSET(type, field, offset) \
	_Static_assert(offsetof(struct type, field) == (offset), #type "." #field " moved")

CHECK_OFFSET(cw_cpu, ring, CW_CPU_RING);
CHECK_OFFSET(cw_cpu, thread, CW_CPU_THREAD);
CHECK_OFFSET(cw_cpu, self, CW_CPU_SELF);
CHECK_OFFSET(cw_ring, next, CW_RING_NEXT);
CHECK_OFFSET(cw_ring, limit, CW_RING_LIMIT);
CHECK_OFFSET(cw_ring, tallies, CW_RING_TALLIES);
CHECK_OFFSET(cw_tallies, end_call, CW_TALLIES_END_CALL);
CHECK_OFFSET(cw_thread, top, CW_THREAD_TOP);
CHECK_OFFSET(cw_thread, last, CW_THREAD_LAST);
CHECK_OFFSET(cw_thread, hook_depth, CW_THREAD_HOOK_DEPTH);
CHECK_OFFSET(cw_thread, in_callback, CW_THREAD_IN_CALLBACK);
CHECK_OFFSET(cw_thread, holds_up_grace, CW_THREAD_IN_CALLBACK + 1);
CHECK_OFFSET(cw_thread, accounted, CW_THREAD_ACCOUNTED);
CHECK_OFFSET(cw_thread, profiled, CW_THREAD_PROFILED);
CHECK_OFFSET(cw_hook, quick, CW_HOOK_QUICK);
CHECK_OFFSET(cw_frame, data, CW_FRAME_DATA);
CHECK_OFFSET(cw_frame, site, CW_FRAME_SITE);
CHECK_OFFSET(cw_frame, caller, CW_FRAME_CALLER);
CHECK_OFFSET(cw_frame, sp, CW_FRAME_SP);
CHECK_OFFSET(cw_slot, time, CW_SLOT_TIME);
CHECK_OFFSET(cw_slot, what, CW_SLOT_WHAT);
CHECK_OFFSET(cw_slot, detail, CW_SLOT_DETAIL);
_Static_assert(sizeof(struct cw_frame) == CW_FRAME_SIZE, "cw_frame changed size");
_Static_assert(sizeof(struct cw_slot) == CW_SLOT_SIZE, "cw_slot changed size");
