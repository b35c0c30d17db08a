/* cpu.c: AArch64 page table entries, new CPUs and threads, and what a trap means. */
#include <string.h>

#include "internal.h"

#define PTE_VALID    (3u << 0)
#define PTE_CACHED   (1u << 2 | 3u << 8) /* attribute 1, inner shareable */
#define PTE_READONLY (1u << 7)
#define PTE_ACCESSED (1u << 10)
#define PTE_GUARDED  (UINT64_C(1) << 50)
#define PTE_NO_EXEC  (UINT64_C(3) << 53)
#define PTE_ADDRESS  UINT64_C(0x0000fffffffff000)

#define DAIF_F	       (1u << 6)
#define ESR_CLASS(esr) ((esr) >> 26 & 0x3f)
#define ESR_CLASS_BRK  0x3c
#define ESR_WRITE      (1u << 6)

_Static_assert(offsetof(struct k_frame, x[30]) == K_FRAME_LR, "lr moved");
_Static_assert(offsetof(struct k_frame, pc) == K_FRAME_PC, "pc moved");
_Static_assert(offsetof(struct k_frame, record) == K_FRAME_RECORD, "the frame record moved");
_Static_assert(offsetof(struct cw_probe_regs, pc) == K_FRAME_PC, "a probe cannot use the frame");
_Static_assert(sizeof(struct k_frame) == K_FRAME_SIZE, "k_frame changed size");

/* Shared with the assembly files. */
uint32_t k_arch_has_sve;
extern uint64_t k_arch_call;
const size_t k_cpu_size = sizeof(struct k_cpu);
void k_arch_thread_entry(void);
void k_arch_irq(struct k_frame *frame);
void k_arch_breakpoint(struct k_frame *frame);
void k_arch_fault(struct k_frame *frame);
void k_arch_nested_fault(struct k_frame *frame);

static uint64_t branch_guard(void)
{
#ifdef __ARM_FEATURE_BTI_DEFAULT
	if (read_sysreg(id_aa64pfr1_el1) & 0xf)
		return PTE_GUARDED;
#endif
	return 0;
}

uint64_t k_arch_page_entry(uintptr_t address, enum k_page_kind kind)
{
	uint64_t entry = address | PTE_VALID | PTE_ACCESSED;

	switch (kind) {
	case K_PAGE_TEXT:
		return entry | PTE_CACHED | PTE_READONLY | branch_guard();
	case K_PAGE_CONSTANTS:
		return entry | PTE_CACHED | PTE_READONLY | PTE_NO_EXEC;
	case K_PAGE_DATA:
		return entry | PTE_CACHED | PTE_NO_EXEC;
	default:
		return entry | PTE_NO_EXEC;
	}
}

uint64_t k_arch_table_entry(uintptr_t table)
{
	return table | PTE_VALID;
}

CW_NOTRACE uintptr_t k_arch_entry_address(uint64_t entry)
{
	return entry & PTE_ADDRESS;
}

bool k_arch_needs_basic_nop(void)
{
	return false;
}

void k_arch_call_cpu(unsigned index, uintptr_t hardware_id)
{
	/* Pairs with the acquire in _start. */
	__atomic_store_n(&k_arch_call, (uint64_t)index << 32 | hardware_id, __ATOMIC_RELEASE);
	/* That CPU's cache is off, so the word must be in RAM before the event ends its WFE. */
	__asm__ volatile("dc cvac, %0; dsb sy; sev" : : "r"(&k_arch_call) : "memory");
}

uintptr_t k_arch_new_stack(uintptr_t top)
{
	uintptr_t *saved = memset((void *)(top - K_SWITCH_SIZE), 0, K_SWITCH_SIZE);

	saved[K_SWITCH_LR / sizeof(*saved)] = (uintptr_t)k_arch_thread_entry;
	return (uintptr_t)saved;
}

/* FIQ is this kernel's NMI. Taking a trap masks it, so let it back in as soon as that is safe. */
K_INLINE void allow_nmi_as_before(const struct k_frame *frame)
{
	if (!(frame->spsr & DAIF_F))
		__asm__ volatile("msr daifclr, #1" : : : "memory");
}

CW_NOTRACE void k_arch_irq(struct k_frame *frame)
{
	allow_nmi_as_before(frame);
	k_interrupt(frame);
}

CW_NOTRACE void k_arch_breakpoint(struct k_frame *frame)
{
	allow_nmi_as_before(frame);
	k_breakpoint(frame, &frame->x[30]);
}

CW_NOTRACE static const char *cause_of(uint64_t esr)
{
	switch (ESR_CLASS(esr)) {
	case 0x00:
		return "illegal instruction";
	case 0x0d:
		return "branch to an instruction that is no landing pad";
	case 0x1c:
		return "pointer authentication failed";
	case 0x21:
		return "cannot execute";
	case 0x22:
		return "misaligned pc";
	case 0x25:
		return esr & ESR_WRITE ? "cannot write" : "cannot read";
	default:
		return "unexpected exception";
	}
}

CW_NOTRACE void k_arch_fault(struct k_frame *frame)
{
	uint64_t esr = read_sysreg(esr_el1);
	bool is_abort = ESR_CLASS(esr) == 0x21 || ESR_CLASS(esr) == 0x25;

	frame->sp = read_sysreg(sp_el0);
	k_fault(frame, cause_of(esr), esr, is_abort ? read_sysreg(far_el1) : frame->pc);
}

CW_NOTRACE void k_arch_nested_fault(struct k_frame *frame)
{
	if (ESR_CLASS(read_sysreg(esr_el1)) != ESR_CLASS_BRK)
		k_arch_fault(frame);
	else if (!cw_probe_hit((struct cw_probe_regs *)frame))
		k_breakpoint(frame, &frame->x[30]);
}

void k_arch_print_registers(const struct k_frame *frame)
{
	static const char names[][4] = {
		"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",  "x10",
		"x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
		"x22", "x23", "x24", "x25", "x26", "x27", "x28", "fp",	"lr",
	};

	for (size_t i = 0; i < K_COUNT(names); i++)
		k_print_register(names[i], frame->x[i]);
	k_print_register("sp", frame->sp);
	k_print_register("pc", frame->pc);
	k_print_register("spsr", frame->spsr);
}

enum cw_fp k_arch_fp(void)
{
	return k_arch_has_sve ? CW_FP_WIDE : CW_FP_BASIC;
}
