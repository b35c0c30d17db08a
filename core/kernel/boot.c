/* boot.c: from the first C code to main(). */
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"
#include "launch.h"

struct k_cpu k_cpus[BOARD_MAX_CPUS];
struct k_machine k_machine;

/* Volatile, because `callwake run` changes it after the link. */
__attribute__((used, section(".cw_board"))) const volatile struct k_launch k_launch = {
	.board = BOARD_NAME,
	.cpu_limit = BOARD_MAX_CPUS,
};

static unsigned cpus_up;

int main(int argc, char **argv);
void __libc_init_array(void);
void __libc_fini_array(void);

unsigned k_cpu_count(void)
{
	return k_machine.cpu_count;
}

CW_NOTRACE unsigned k_cpu_index(void)
{
	return k_this_cpu()->index;
}

static int run_application(void *unused)
{
	static char name[] = "main";
	static char *arguments[] = { name, NULL };

	(void)unused;
	atexit(__libc_fini_array);
	__libc_init_array();
	exit(main(1, arguments));
}

static void number_cpus(uintptr_t boot_id)
{
	for (unsigned i = 0; i < k_machine.cpu_count; i++) {
		k_cpus[i].index = i;
		if (k_machine.hardware_ids[i] == boot_id)
			k_machine.hardware_ids[i] = k_machine.hardware_ids[0];
	}
	k_machine.hardware_ids[0] = boot_id;
	if (k_machine.cpu_count > k_launch.cpu_limit)
		k_machine.cpu_count = k_launch.cpu_limit;
	if (!CW_SMP)
		k_machine.cpu_count = 1;
}

static void start_secondary(unsigned index)
{
	uint64_t deadline = k_patience_deadline();

	k_cpus[index].idle.tls = k_tls_for_idle();
	if (!k_cpu_start(index, k_machine.hardware_ids[index]))
		k_panic("CPU %u could not be started", index);

	/* Pairs with the release in k_boot_secondary(). */
	while (__atomic_load_n(&cpus_up, __ATOMIC_ACQUIRE) != index) {
		if (k_clock() > deadline)
			k_panic("CPU %u did not come up", index);
		k_arch_relax();
	}
}

CW_NOTRACE void k_boot(uintptr_t boot_argument, uintptr_t hardware_id)
{
	thrd_t thread;

	k_uart_init();
	k_machine_probe(&k_machine, boot_argument);
	number_cpus(hardware_id);
	k_memory_init();
	k_arch_enable_mmu();
	k_arch_enable_protection();

	k_cpus[0].idle.tls = k_tls_for_idle();
	k_sched_add_cpu();
	k_irq_init(0);
	k_uart_interrupt_on_input(true);
	k_libc_init();
	printf("callwake: %s, %u CPU%s\n", BOARD_NAME, k_cpu_count(), k_cpu_count() > 1 ? "s" : "");
	k_trace_start();

	for (unsigned i = 1; i < k_machine.cpu_count; i++)
		start_secondary(i);
	if (k_thread_create(&thread, "main", run_application, NULL) != thrd_success)
		k_panic("no memory for the main thread");
	k_idle();
}

CW_NOTRACE void k_boot_secondary(void)
{
	unsigned index = k_this_cpu()->index;

	k_arch_enable_protection();
	if (cw_cpu_online(index))
		k_panic("%s", cw_last_error());
	k_sched_add_cpu();
	k_irq_init(index);
	/* Pairs with the acquire in start_secondary(). */
	__atomic_store_n(&cpus_up, index, __ATOMIC_RELEASE);
	k_idle();
}
