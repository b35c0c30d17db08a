/* conditions.c: calls for triggers with several conditions. It runs on microcontrollers too. */
#include <callwake.h>

int transfer(unsigned flags, int length);

__attribute__((noinline)) int transfer(unsigned flags, int length)
{
	for (volatile int i = 0; i < (length == 3 ? 40000 : 0); i++)
		continue;
	return flags & 8 ? -length : length;
}

int main(void)
{
	for (volatile unsigned flags = 0; flags < 16; flags++) {
		for (volatile int length = 1; length <= 4; length++)
			cw_counter("result", transfer(flags, length));
	}
	return cw_command("trigger");
}
