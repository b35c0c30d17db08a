/* stock.S: the trampolines of a firmware that brings none. */
#include <callwake/trampolines.inc>
