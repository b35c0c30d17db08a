/* sbi_reset.c: power, where the SBI firmware can switch it off. */
#include "sbi.h"

#define RESET_SHUT_DOWN 0

void k_power_off(void)
{
	k_uart_drain();
	sbi_call(SBI_RESET, RESET_SHUT_DOWN, 0);
}
