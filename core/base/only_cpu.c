/* only_cpu.c: the state of a firmware that has one CPU. Others never link this. */
#include <callwake/layout.h>

struct cw_cpu cw_only_cpu;
