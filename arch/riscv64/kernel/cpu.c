/* cpu.c: Sv39 page table entries, new threads, and what a trap means. */
#include <string.h>

#include "internal.h"
#include "leaf_frame.h"

#define PTE_VALID      (1u << 0)
#define PTE_READ       (1u << 1)
#define PTE_WRITE      (1u << 2)
#define PTE_EXECUTE    (1u << 3)
#define PTE_ACCESSED   (1u << 6)
#define PTE_DIRTY      (1u << 7)
#define PTE_PAGE_SHIFT 10

#define CAUSE_INTERRUPT (UINT64_C(1) << 63)

#define REGISTER_RA 1
#define REGISTER_T0 5
#define REGISTER_FP 8

_Static_assert(offsetof(struct k_frame, sp) == K_FRAME_SP, "sp moved");
_Static_assert(offsetof(struct k_frame, pc) == K_FRAME_PC, "pc moved");
_Static_assert(offsetof(struct k_frame, cause) == K_FRAME_CAUSE, "cause moved");
_Static_assert(offsetof(struct k_frame, sstatus) == K_FRAME_SSTATUS, "sstatus moved");
_Static_assert(offsetof(struct k_frame, sie) == K_FRAME_SIE, "sie moved");
_Static_assert(offsetof(struct k_frame, fcsr) == K_FRAME_FCSR, "fcsr moved");
_Static_assert(offsetof(struct k_frame, f) == K_FRAME_F, "the FP registers moved");
_Static_assert(offsetof(struct k_frame, trap_record) + sizeof(struct k_frame_record) ==
		       K_FRAME_RECORD_END,
	       "the frame record moved");
_Static_assert(offsetof(struct cw_probe_regs, pc) == K_FRAME_PC, "a probe cannot use the frame");
_Static_assert(sizeof(struct k_frame) == K_FRAME_SIZE, "k_frame changed size");

/* Shared with the assembly files. */
const size_t k_cpu_size = sizeof(struct k_cpu);
void k_arch_thread_entry(void);
void k_arch_trap(struct k_frame *frame);

uint64_t k_arch_table_entry(uintptr_t table)
{
	return table / K_PAGE_SIZE << PTE_PAGE_SHIFT | PTE_VALID;
}

/* Whether memory is cached is the platform's to say, by address. */
uint64_t k_arch_page_entry(uintptr_t address, enum k_page_kind kind)
{
	uint64_t entry = k_arch_table_entry(address) | PTE_READ | PTE_ACCESSED;

	switch (kind) {
	case K_PAGE_TEXT:
		return entry | PTE_EXECUTE;
	case K_PAGE_CONSTANTS:
		return entry;
	default:
		return entry | PTE_WRITE | PTE_DIRTY;
	}
}

CW_NOTRACE uintptr_t k_arch_entry_address(uint64_t entry)
{
	return (entry >> PTE_PAGE_SHIFT) * K_PAGE_SIZE;
}

/* RV64GC has no protection of return addresses. */
CW_NOTRACE void k_arch_enable_protection(void)
{
}

bool k_arch_needs_basic_nop(void)
{
	return false;
}

uintptr_t k_arch_new_stack(uintptr_t top)
{
	uintptr_t *saved = memset((void *)(top - K_SWITCH_SIZE), 0, K_SWITCH_SIZE);

	saved[K_SWITCH_RA / sizeof(*saved)] = (uintptr_t)k_arch_thread_entry;
	return (uintptr_t)saved;
}

K_INLINE void link_frame_records(struct k_frame *frame)
{
	frame->trap_record.fp =
		k_mend_leaf_frame(frame->x[REGISTER_FP], frame->x[REGISTER_RA], frame->leaf_record);
	frame->trap_record.ra = frame->pc;
}

/* The start of the function that holds the address, or 0. */
K_INLINE uintptr_t function_at(uintptr_t address)
{
	size_t offset;

	return cw_symbol(address, &offset) ? address - offset : 0;
}

/*
 * Compilers move code out from between a function's prologue and its epilogue, and there only ra
 * knows the caller. That shows as an ra that is neither stored nor left by a call from here.
 */
CW_NOTRACE uintptr_t k_arch_frame_pointer(const struct k_frame *frame)
{
	static struct k_frame_record missing;
	uintptr_t fp = frame->trap_record.fp;
	const uintptr_t *stored = (const uintptr_t *)fp - 1;
	uintptr_t ra = cw_real_return(frame->x[REGISTER_RA], frame->sp - 1);
	uintptr_t caller = function_at(ra - 1);

	if (!caller || caller == function_at(frame->pc) || fp != frame->x[REGISTER_FP])
		return fp;
	if (k_is_readable(stored) && cw_real_return(*stored, (uintptr_t)stored) == ra)
		return fp;
	missing.fp = fp;
	missing.ra = ra;
	return (uintptr_t)(&missing + 1);
}

/* Taking a trap masks the NMI, so let it back in as soon as that is safe. */
K_INLINE void allow_nmi_as_before(const struct k_frame *frame)
{
	if (frame->sstatus & SSTATUS_SPIE)
		set_csr(sstatus, SSTATUS_SIE);
}

K_INLINE const char *cause_of(uint64_t cause)
{
	static const char *const causes[] = {
		[0] = "misaligned pc",
		[1] = "cannot execute",
		[CAUSE_ILLEGAL] = "illegal instruction",
		[4] = "misaligned read",
		[5] = "cannot read",
		[6] = "misaligned write",
		[7] = "cannot write",
		[12] = "cannot execute",
		[13] = "cannot read",
		[15] = "cannot write",
	};

	return cause < K_COUNT(causes) && causes[cause] ? causes[cause] : "unexpected exception";
}

CW_NOTRACE void k_arch_trap(struct k_frame *frame)
{
	uint64_t cause = frame->cause;

	frame->cause = cause & ~CAUSE_INTERRUPT;
	link_frame_records(frame);

	if (cause == (CAUSE_INTERRUPT | IRQ_SOFTWARE)) {
		if (k_doorbell_answer())
			k_nmi(frame);
	} else if (cause & CAUSE_INTERRUPT) {
		allow_nmi_as_before(frame);
		k_interrupt(frame);
	} else if (cause == CAUSE_BREAKPOINT) {
		allow_nmi_as_before(frame);
		k_breakpoint(frame, &frame->x[REGISTER_T0]);
	} else {
		k_fault(frame, cause_of(cause), cause,
			cause == CAUSE_ILLEGAL ? frame->pc : read_csr(stval));
	}
}

void k_arch_print_registers(const struct k_frame *frame)
{
	static const char names[][4] = {
		"",   "ra", "",	  "gp", "tp",  "t0",  "t1", "t2", "fp", "s1", "a0",
		"a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
		"s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
	};

	for (size_t i = 0; i < K_COUNT(names); i++) {
		if (*names[i])
			k_print_register(names[i], frame->x[i]);
	}
	k_print_register("sp", frame->sp);
	k_print_register("pc", frame->pc);
	k_print_register("status", frame->sstatus);
	k_print_register("sie", frame->sie);
}

enum cw_fp k_arch_fp(void)
{
	return CW_FP_BASIC;
}
