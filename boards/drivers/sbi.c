/*
 * sbi.c: CPUs, the timer and IPIs, through RISC-V's supervisor binary interface.
 *
 * One hart can raise only one interrupt on another: the software interrupt. It is never masked,
 * and serves as a doorbell. An NMI runs from it at once. An IPI must wait for interrupts to be
 * unmasked, so the doorbell makes the timer expire, and the IPI arrives as that.
 */
#include "internal.h"
#include "sbi.h"

#define MESSAGE_IPI (1u << 0)
#define MESSAGE_NMI (1u << 1)

#define AT_ONCE	   0
#define CACHE_LINE 64

/* SBI cannot stop the timer. An emulator that skips idle time would jump to the end of time. */
#define LONGEST_SLEEP (UINT64_C(60) * BOARD_CLOCK_HZ)

static struct hart {
	_Alignas(CACHE_LINE) uint32_t messages;

	/* The hart's own, with NMIs held off. */
	bool timer_carries_ipi;
	uint64_t deadline;
} harts[BOARD_MAX_CPUS];

void _start(void);

bool k_cpu_start(unsigned index, uintptr_t hardware_id)
{
	k_arch_starting_cpu = index;
	/* The number before the request; pairs with the fence in _start. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	return sbi_call(SBI_HSM, hardware_id, (uintptr_t)_start) == 0;
}

/* The clock itself is read in trampolines.S, as the recorders read it. */
uint64_t k_clock_hz(void)
{
	return BOARD_CLOCK_HZ;
}

K_INLINE struct hart *this_hart(void)
{
	return &harts[k_this_cpu()->index];
}

K_INLINE void program_timer(const struct hart *hart)
{
	sbi_call(SBI_TIME, hart->timer_carries_ipi ? AT_ONCE : hart->deadline, 0);
}

void k_timer_set(uint64_t deadline)
{
	uintptr_t nmi = k_arch_nmi_save();
	struct hart *hart = this_hart();
	uint64_t latest = k_clock() + LONGEST_SLEEP;

	hart->deadline = deadline < latest ? deadline : latest;
	program_timer(hart);
	k_arch_nmi_restore(nmi);
}

K_INLINE void ring_doorbell(unsigned cpu, uint32_t message)
{
	/* Pairs with the acquire in k_doorbell_answer(). */
	__atomic_fetch_or(&harts[cpu].messages, message, __ATOMIC_RELEASE);
	/* The message before the interrupt; pairs with the fence there. */
	__asm__ volatile("fence w, ow" : : : "memory");
	sbi_call(SBI_IPI, 1, k_machine.hardware_ids[cpu]);
}

CW_NOTRACE void k_send_ipi(unsigned cpu)
{
	ring_doorbell(cpu, MESSAGE_IPI);
}

CW_NOTRACE void k_send_nmi(unsigned cpu)
{
	ring_doorbell(cpu, MESSAGE_NMI);
}

CW_NOTRACE bool k_doorbell_answer(void)
{
	struct hart *hart = this_hart();
	uint32_t messages;

	clear_csr(sip, SIE_SOFTWARE);
	/* A message that this misses rings again; pairs with the fence in ring_doorbell(). */
	__asm__ volatile("fence io, rw" : : : "memory");
	/* Pairs with the release there. */
	messages = __atomic_exchange_n(&hart->messages, 0, __ATOMIC_ACQUIRE);

	if (messages & MESSAGE_IPI && !hart->timer_carries_ipi) {
		hart->timer_carries_ipi = true;
		program_timer(hart);
	}
	return messages & MESSAGE_NMI;
}

/* If the real deadline has passed as well, the timer interrupts once more. */
CW_NOTRACE bool k_doorbell_claim_ipi(void)
{
	uintptr_t nmi = k_arch_nmi_save();
	struct hart *hart = this_hart();
	bool is_ipi = hart->timer_carries_ipi;

	if (is_ipi) {
		hart->timer_carries_ipi = false;
		program_timer(hart);
	}
	k_arch_nmi_restore(nmi);
	return is_ipi;
}
