/* window.inc: assembler macros that every architecture's trampolines.inc uses. */
#include <callwake/traits.h>

#ifndef CW_IS_STOCK
#define CW_IS_STOCK 0
#endif
#ifndef CW_IS_FOR_ONE_CPU
#define CW_IS_FOR_ONE_CPU 0
#endif
#define CW_TRAITS (CW_IS_STOCK * CW_TRAIT_STOCK + CW_IS_FOR_ONE_CPU * CW_TRAIT_ONE_CPU)

.macro cw_function name
	.globl	\name
	.hidden	\name
	.type	\name, %function
	.balign	4
\name:
.endm

.macro cw_end name
	.size	\name, . - \name
.endm

/* The loader of a position-independent image writes to a table of addresses. */
.macro cw_push_table name
#ifdef __PIC__
	.pushsection .data.rel.ro.\name, "aw"
#else
	.pushsection .rodata.\name, "a"
#endif
.endm

/* Appends to the list that cw_trap_enter() reads: an interrupt in [start, end) resumes at start. */
.macro cw_window_word value
	cw_push_table cw_restart_windows
	.dc.a	\value
	.popsection
.endm

.macro cw_window_start
.Lwindow_start\@:
	cw_window_word .Lwindow_start\@
.endm

.macro cw_window_end
.Lwindow_end\@:
	cw_window_word .Lwindow_end\@
.endm

	cw_push_table cw_restart_windows
	.balign	8
	.globl	cw_restart_windows
cw_restart_windows:
	.popsection

/* Ends that list, and names what sites may call, in the order of enum cw_trampoline. */
.macro cw_tables common, function, graph, profile
	cw_window_word 0
	cw_window_word 0

	cw_push_table cw_trampolines
	.balign	8
	.globl	cw_trampolines
cw_trampolines:
	.dc.a	\common, \function, \graph, \profile
	.popsection
.endm
