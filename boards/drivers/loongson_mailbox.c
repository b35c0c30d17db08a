/* loongson_mailbox.c: starts a CPU that waits for an address in its mailbox, and an IPI. */
#include "internal.h"

#define MAIL_WORD_SHIFT 2
#define MAIL_DATA_SHIFT 32

#define SENDS_PER_SECOND 100

static void send_mail(uintptr_t hardware_id, unsigned word, uint32_t data)
{
	write_iocsr64(IOCSR_MAIL_SEND, (uint64_t)data << MAIL_DATA_SHIFT | SEND_AND_WAIT |
					       hardware_id << SEND_CPU_SHIFT |
					       word << MAIL_WORD_SHIFT);
}

static void call_cpu(unsigned index, uintptr_t hardware_id)
{
	uintptr_t entry = (uintptr_t)k_arch_secondary_entry;

	/* Memory before the mail; pairs with the barrier in k_arch_secondary_entry. */
	full_barrier();
	/* The low word last, because firmware may go as soon as that is set. */
	send_mail(hardware_id, 1, (uint32_t)(entry >> 32));
	send_mail(hardware_id, 0, (uint32_t)entry);
	k_send_ipi(index);
}

/*
 * Firmware empties a CPU's mailbox before it waits there, and does not say when it has. Mail that
 * came earlier is lost, so it is sent until the CPU answers.
 */
bool k_cpu_start(unsigned index, uintptr_t hardware_id)
{
	uint64_t deadline = k_patience_deadline();
	uint64_t next_send = 0;

	k_arch_starting_cpu = index;
	while (__atomic_load_n(&k_arch_starting_cpu, __ATOMIC_RELAXED)) {
		uint64_t now = k_clock();

		if (now > deadline)
			return false;
		if (now >= next_send) {
			call_cpu(index, hardware_id);
			next_send = now + k_clock_hz() / SENDS_PER_SECOND;
		}
		k_arch_relax();
	}
	return true;
}
