/* numbered_cpus.c: under CW_CPUS, the state of each CPU, by its number in hardware. */
#include <callwake/layout.h>

union numbered_cpu {
	struct cw_cpu cpu;
	char room[1 << CW_CPU_SHIFT];
};

_Static_assert(sizeof(union numbered_cpu) == 1 << CW_CPU_SHIFT, "struct cw_cpu has outgrown it");

#if CW_CPUS > 1
union numbered_cpu cw_numbered_cpus[CW_CPUS];
#endif
