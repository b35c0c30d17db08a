/*
 * arch.h: the LoongArch half of core/kernel/platform.h. r21 holds the CPU pointer.
 *
 * Software cannot raise a real NMI, so one interrupt line stands in for it. "Masked" means that
 * ECFG enables that line alone. The global enable in CRMD is off only at boot, on the way into
 * and out of a trap, and in an NMI.
 */
#ifndef K_ARCH_H
#define K_ARCH_H

#include "csr.h"

#define K_NMI_LINE LINE_HARDWARE(0)
#define K_NMI_ONLY (1 << K_NMI_LINE)

#define K_FRAME_R(n)   ((n) * 8)
#define K_FRAME_PC     256
#define K_FRAME_PRMD   264
#define K_FRAME_ECFG   272
#define K_FRAME_FCSR   280
#define K_FRAME_F(n)   (288 + (n) * 8)
#define K_FRAME_FCC(n) (544 + (n))
#define K_FRAME_RECORD 560
#define K_FRAME_SIZE   592

/* What a callee keeps, in a jmp_buf and on the stack of a thread that is switched out. */
#define K_KEPT_RA     0
#define K_KEPT_SP     8
#define K_KEPT_FP     16
#define K_KEPT_S(n)   (24 + (n) * 8)
#define K_KEPT_FS(n)  (96 + (n) * 8)
#define K_KEPT_SIZE   160
#define K_SWITCH_FCSR K_KEPT_SIZE
#define K_SWITCH_SIZE (K_KEPT_SIZE + 16)

/* QEMU 7.2 protects nothing smaller than 16 KiB. */
#define K_PAGE_BITS   14
#define K_PAGE_LEVELS 3
#define K_TEXT_ALIAS  0x2000000000

#ifndef __ASSEMBLER__

#include <callwake/kernel.h>

struct k_frame {
	union {
		uint64_t r[32];
		struct {
			uint64_t zero, ra, tp, sp;
		};
	};
	uint64_t pc;
	uint64_t prmd;
	uint64_t ecfg;
	uint64_t fcsr;
	uint64_t f[32];
	uint8_t fcc[8];
	_Alignas(16) uint64_t record[2]; /* lets a backtrace cross the trap */
	uintptr_t leaf_record[2];	 /* for a function that stored no return address */
};

K_INLINE struct k_cpu *k_this_cpu(void)
{
	struct k_cpu *cpu;

	__asm__ volatile("move %0, $r21" : "=r"(cpu));
	return cpu;
}

K_INLINE uintptr_t k_arch_irq_save(void)
{
	return swap_csr(CSR_ECFG, K_NMI_ONLY);
}

K_INLINE bool k_arch_irq_was_enabled(uintptr_t state)
{
	return state & ~K_NMI_ONLY;
}

K_INLINE void k_arch_irq_restore(uintptr_t state)
{
	swap_csr(CSR_ECFG, state);
	/* QEMU looks for a pending interrupt after a write to CRMD, but not after one to ECFG. */
	if (k_arch_irq_was_enabled(state))
		swap_csr_bits(CSR_CRMD, 0, 0);
}

K_INLINE void k_arch_irq_enable(void)
{
	swap_csr(CSR_ECFG, ALL_LINES);
	swap_csr_bits(CSR_CRMD, CRMD_IE, CRMD_IE);
}

/* Only a line that ECFG enables ends an IDLE, so the global enable does the masking meanwhile. */
K_INLINE void k_arch_sleep(void)
{
	uint64_t mode = swap_csr_bits(CSR_CRMD, CRMD_IE, 0);
	uint64_t lines = swap_csr(CSR_ECFG, ALL_LINES);

	__asm__ volatile("idle 0" : : : "memory");
	swap_csr(CSR_ECFG, lines);
	swap_csr_bits(CSR_CRMD, CRMD_IE, mode);
}

/* LoongArch has no hint for spinning. */
K_INLINE void k_arch_relax(void)
{
}

K_INLINE void k_arch_set_tls(void *pointer)
{
	__asm__ volatile("move $tp, %0" : : "r"(pointer) : "memory");
}

K_INLINE uintptr_t k_arch_frame_pointer(const struct k_frame *frame)
{
	return frame->record[0];
}

/* For the driver that starts CPUs: the way in, and the CPU's number, which it clears on arrival. */
void k_arch_secondary_entry(void);
extern uint64_t k_arch_starting_cpu;

K_INLINE void k_arch_unframed_returns(const struct k_frame *frame, uintptr_t returns[2])
{
	returns[0] = frame->ra;
}

#define K_ELF_MACHINE		258
#define K_RELOCATION_RELATIVE	3
#define K_RELOCATIONS_BY_SYMBOL 2, 5 /* 64-bit word and PLT entry */

#define K_TLS_HEADER 0
#define K_TLS_BELOW  false
#define K_JMP_BUF_SP (K_KEPT_SP / 8)

#endif
#endif
