/* basic_nop.c: prints what idle sites and keys hold, after boot and after they have been on. */
#include "breakpoint.h"
#include "patch/key.h"

SUBJECT static long subject(long n)
{
	return n + 1;
}

static void print_nops(void)
{
	printf("nop %lx\n", cw_text_read(call_in_site((uintptr_t)subject), cw_isa.insn_size));
	printf("nop %lx\n", cw_text_read(cw_jump_address(0), cw_isa.insn_size));
	CHECK_EQUAL(subject(OPAQUE(1)), 2);
}

int main(void)
{
	printf("clock: %lu\n", k_clock_hz());
	print_nops();
	COMMAND("graph subject");
	CHECK_EQUAL(subject(OPAQUE(1)), 2);
	COMMAND("off");
	print_nops();
	CHECK_EQUAL(events().made, 2);
	return 0;
}
