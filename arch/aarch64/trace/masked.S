/* masked.S: the trampolines of a firmware that brings none: one CPU, interrupts masked. */
#define CW_IS_STOCK 1
#include <callwake/trampolines.inc>
