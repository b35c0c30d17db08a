/* no_floats.c: the model's CPUs have no floating-point registers. */
#include "record/floats.h"
#include "record/probe.h"

bool cw_isa_read_floats(uint64_t registers[CW_MAX_ARGUMENTS])
{
	(void)registers;
	return false;
}

bool cw_isa_read_all_floats(uint64_t registers[CW_FLOAT_REGISTERS])
{
	(void)registers;
	return false;
}
