/*
 * arch.h: the RISC-V half of core/kernel/platform.h. Everything runs in S-mode.
 *
 * gp holds the CPU pointer. No linker script defines __global_pointer$, so no linker uses it.
 *
 * S-mode has no NMI, and the software interrupt stands in for one: masking leaves sstatus.SIE on,
 * and clears only the other bits of sie.
 */
#ifndef K_ARCH_H
#define K_ARCH_H

#define K_FRAME_SP	   16
#define K_FRAME_PC	   256
#define K_FRAME_CAUSE	   264
#define K_FRAME_SSTATUS	   272
#define K_FRAME_SIE	   280
#define K_FRAME_FCSR	   288
#define K_FRAME_F	   296
#define K_FRAME_RECORD_END 576
#define K_FRAME_SIZE	   592

#define K_SWITCH_RA   0
#define K_SWITCH_SIZE 208

#define SSTATUS_SIE	 0x0002
#define SSTATUS_SPIE	 0x0020
#define SSTATUS_SPP	 0x0100
#define SSTATUS_FS_DIRTY 0x6000

/* Values of scause. An interrupt's is also the number of its bit in sie and sip. */
#define CAUSE_ILLEGAL	 2
#define CAUSE_BREAKPOINT 3
#define IRQ_SOFTWARE	 1
#define IRQ_TIMER	 5
#define IRQ_EXTERNAL	 9

#define SIE_SOFTWARE (1 << IRQ_SOFTWARE)
#define SIE_MASKABLE (1 << IRQ_TIMER | 1 << IRQ_EXTERNAL)

#ifndef __ASSEMBLER__

#include <callwake/kernel.h>

#define read_csr(name)                                              \
	__extension__({                                             \
		uint64_t value_;                                    \
		__asm__ volatile("csrr %0, " #name : "=r"(value_)); \
		value_;                                             \
	})

/* Returns the old value. */
#define change_csr(instruction, name, operand)                     \
	__extension__({                                            \
		uint64_t old_;                                     \
		__asm__ volatile(#instruction " %0, " #name ", %1" \
				 : "=r"(old_)                      \
				 : "r"((uint64_t)(operand))        \
				 : "memory");                      \
		old_;                                              \
	})

#define write_csr(name, value) change_csr(csrrw, name, value)
#define set_csr(name, bits)    change_csr(csrrs, name, bits)
#define clear_csr(name, bits)  change_csr(csrrc, name, bits)

/* A frame pointer points just past one of these. */
struct k_frame_record {
	uintptr_t fp;
	uintptr_t ra;
};

struct k_frame {
	union {
		uint64_t x[32]; /* by number, but x[0] means nothing */
		struct {
			uint64_t zero, ra, sp;
		};
	};
	uint64_t pc;
	uint64_t cause;
	uint64_t sstatus;
	uint64_t sie;
	uint64_t fcsr;
	uint64_t f[32];
	uint64_t unused;
	struct k_frame_record trap_record; /* lets a backtrace cross the trap */
	uintptr_t leaf_record[2];	   /* for a function that stored no return address */
};

K_INLINE struct k_cpu *k_this_cpu(void)
{
	struct k_cpu *cpu;

	__asm__ volatile("mv %0, gp" : "=r"(cpu));
	return cpu;
}

K_INLINE uintptr_t k_arch_irq_save(void)
{
	return clear_csr(sie, SIE_MASKABLE);
}

K_INLINE void k_arch_irq_restore(uintptr_t state)
{
	write_csr(sie, state);
}

K_INLINE bool k_arch_irq_was_enabled(uintptr_t state)
{
	return state & SIE_MASKABLE;
}

K_INLINE void k_arch_irq_enable(void)
{
	set_csr(sie, SIE_MASKABLE);
}

/* Holds off every interrupt, the NMI too. */
K_INLINE uintptr_t k_arch_nmi_save(void)
{
	return clear_csr(sstatus, SSTATUS_SIE) & SSTATUS_SIE;
}

K_INLINE void k_arch_nmi_restore(uintptr_t state)
{
	set_csr(sstatus, state);
}

/* WFI ignores sstatus.SIE, but only what is enabled in sie ends it. */
K_INLINE void k_arch_sleep(void)
{
	uintptr_t nmi = k_arch_nmi_save();
	uintptr_t irq = set_csr(sie, SIE_MASKABLE);

	__asm__ volatile("wfi" : : : "memory");
	k_arch_irq_restore(irq);
	k_arch_nmi_restore(nmi);
}

/* PAUSE, which older assemblers do not know. */
K_INLINE void k_arch_relax(void)
{
	__asm__ volatile(".insn i MISC_MEM, 0, zero, zero, 0x010");
}

K_INLINE void k_arch_set_tls(void *pointer)
{
	__asm__ volatile("mv tp, %0" : : "r"(pointer) : "memory");
}

uint64_t k_uart_clock_hz(void); /* from the chip's driver, for a UART that sets its baud rate */

uintptr_t k_arch_frame_pointer(const struct k_frame *frame); /* once, as the run ends; no site */

/* The CPU that is to enter _start next. 0 until the boot CPU has. */
extern unsigned k_arch_starting_cpu;

/*
 * From the driver that sends IPIs and NMIs, both as software interrupts; none has a site.
 * k_doorbell_answer() turns an IPI into a timer interrupt, which can be masked, and returns
 * whether an NMI came. k_doorbell_claim_ipi() returns whether a timer interrupt is such an IPI.
 */
bool k_doorbell_answer(void);
bool k_doorbell_claim_ipi(void);

K_INLINE void k_arch_unframed_returns(const struct k_frame *frame, uintptr_t returns[2])
{
	returns[0] = frame->x[1];
}

#define K_ELF_MACHINE		243
#define K_RELOCATION_RELATIVE	3
#define K_RELOCATIONS_BY_SYMBOL 2, 5 /* 64-bit word and PLT entry */

#define K_TLS_HEADER  0
#define K_TLS_BELOW   false
#define K_JMP_BUF_SP  13
#define K_PAGE_LEVELS 3
#define K_TEXT_ALIAS  0x2000000000

#endif
#endif
