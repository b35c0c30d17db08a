/* window.inc: assembler macros that each 64-bit architecture's trampolines.inc uses. */
#include <callwake/function.inc>

#ifndef CW_IS_STOCK
#define CW_IS_STOCK 0
#endif
#ifndef CW_IS_FOR_ONE_CPU
#define CW_IS_FOR_ONE_CPU 0
#endif
#define CW_TRAITS (CW_IS_STOCK * CW_TRAIT_STOCK + CW_IS_FOR_ONE_CPU * CW_TRAIT_ONE_CPU)

/* The loader of a position-independent image writes to a table of addresses. */
.macro cw_push_table name
#ifdef __PIC__
	.pushsection .data.rel.ro.\name, "aw"
#else
	.pushsection .rodata.\name, "a"
#endif
.endm

.macro cw_window_words values:vararg
#if CW_RESTARTABLE
	cw_push_table cw_restart_windows
	.dc.a	\values
	.popsection
#endif
.endm

/*
 * From begin_masked to end_masked, the masked recorders cannot be interrupted. The restartable
 * ones can, and so have windows: cw_trap_enter() makes one that is interrupted start again, at
 * `restart` if that is given. So a window keeps its inputs, and commits with its last instruction.
 */
.macro window_open restart, has_counted_words=0
.Lwindow_start\@:
	.ifb	\restart
	cw_window_words .Lwindow_start\@, .Lwindow_start\@, 0
	.else
	cw_window_words .Lwindow_start\@, \restart, \has_counted_words
	.endif
.endm

.macro window_close
.Lwindow_end\@:
	cw_window_words .Lwindow_end\@
.endm

/*
 * For a commit that follows a store to the ring's `notes`. An interrupt between the two takes the
 * ring's `uncommitted` off them again.
 */
.macro window_words_counted restart
	window_close
	window_open \restart, 1
.endm

	cw_push_table cw_restart_windows
	.balign	8
	.globl	cw_restart_windows
cw_restart_windows:
	.popsection

.macro cw_send_to_c trampoline
	.globl	\trampoline
	.hidden	\trampoline
	.set	\trampoline, cw_common_trampoline
.endm

/* A library without options has no use for these. */
.macro cw_without_options
	cw_send_to_c cw_profile_trampoline
	cw_send_to_c cw_filtered_function_trampoline
	cw_send_to_c cw_filtered_graph_trampoline
	cw_send_to_c cw_watched_graph_trampoline
.endm

#if !CW_MAXSTACK
	cw_send_to_c cw_maxstack_trampoline
#endif
/* A gate needs none, since `cover` closes it at the first call. */
#if !CW_COVER || CW_GATED
	cw_send_to_c cw_cover_trampoline
#endif

/* Branches to the trampoline that an open gate names, unless that is the common one. */
.macro cw_follow_gate
	.irp	trampoline, CW_EACH_TRAMPOLINE
	.ifnc	\trampoline, cw_common_trampoline
	count_gate_down \trampoline
	.endif
	.endr
.endm

/* Ends the list of windows, and names what sites may call. */
.macro cw_tables trampolines:vararg
	cw_push_table cw_restart_windows
	.globl	cw_restart_windows_end
	.hidden	cw_restart_windows_end
cw_restart_windows_end:
	.popsection

	cw_push_table cw_trampolines
	.balign	8
	.globl	cw_trampolines
	.type	cw_trampolines, %object
cw_trampolines:
	.dc.a	\trampolines
	cw_end	cw_trampolines
	.popsection
.endm
