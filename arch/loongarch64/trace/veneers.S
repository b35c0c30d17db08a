/* veneers.S: long jumps to the trampolines, for a firmware to link beside text that lies far. */
#include <callwake/function.inc>

#include <callwake/config.h>

#if CW_MODULES
	.section .cw_veneers, "ax"
cw_function cw_veneers
	.irp	trampoline, cw_common_trampoline, cw_function_trampoline, cw_graph_trampoline, \
		cw_profile_trampoline
	la.pcrel $t1, \trampoline
	jr	$t1
	nop
	.endr
cw_end cw_veneers
#endif
