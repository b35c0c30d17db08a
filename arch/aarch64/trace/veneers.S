/* veneers.S: long jumps to the trampolines, for a firmware to link beside text that lies far. */
#include <callwake/function.inc>

#include <callwake/config.h>

#if CW_MODULES
	.section .cw_veneers, "ax"
cw_function cw_veneers
	.irp	trampoline, cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, \
		cw_profile_trampoline
	adrp	x16, \trampoline
	add	x16, x16, :lo12:\trampoline
	ret	x16
	nop
	.endr
cw_end cw_veneers
#endif
