/* function.inc: assembler macros that begin and end a function of the library. */
#include <callwake/traits.h>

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
