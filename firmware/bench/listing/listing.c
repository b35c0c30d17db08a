/* listing.c: enables every site once, between two calls that show in QEMU's execution log. */
#include "bench.h"

__attribute__((noinline)) CW_NOTRACE static void landmark(void)
{
	__asm__ volatile("");
}

int main(void)
{
	/* The first `graph` also measures its own costs, which is not what is listed here. */
	command("patch qemu-rewrite off; graph *; off");
	k_irq_save();
	landmark();
	command("graph *");
	landmark();
	require(status_now().traced == status_now().functions, "not every function is traced");
	print_figure("sites", (double)status_now().functions);
	return EXIT_SUCCESS;
}
