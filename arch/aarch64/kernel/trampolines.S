/* trampolines.S: the library's trampolines, told where this kernel keeps its CPU pointer. */
#include "platform.h"

#define CW_RESTARTABLE	 K_RESTARTABLE
#define CW_FIQ_IS_NMI	 1
#define CW_LOAD_CPU(reg) mrs reg, tpidr_el1

#include <callwake/trampolines.inc>
