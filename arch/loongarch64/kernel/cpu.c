/* cpu.c: LoongArch page table entries, new threads, and what a trap means. */
#include <setjmp.h>
#include <string.h>

#include "internal.h"
#include "leaf_frame.h"

#define PTE_VALID    (1u << 0)
#define PTE_WRITABLE (1u << 1)
#define PTE_CACHED   (1u << 4)
#define PTE_NO_EXEC  (UINT64_C(1) << 62)
#define PTE_ADDRESS  UINT64_C(0x0000fffffffff000)

#define CODE_INVALID_LOAD  0x01
#define CODE_INVALID_STORE 0x02
#define CODE_INVALID_FETCH 0x03
#define CODE_READ_ONLY	   0x04
#define CODE_NO_EXEC	   0x06
#define CODE_BAD_ADDRESS   0x08
#define CODE_MISALIGNED	   0x09
#define CODE_ILLEGAL	   0x0d

_Static_assert(offsetof(struct k_frame, sp) == K_FRAME_R(3), "sp moved");
_Static_assert(offsetof(struct k_frame, pc) == K_FRAME_PC, "pc moved");
_Static_assert(offsetof(struct k_frame, prmd) == K_FRAME_PRMD, "prmd moved");
_Static_assert(offsetof(struct k_frame, ecfg) == K_FRAME_ECFG, "ecfg moved");
_Static_assert(offsetof(struct k_frame, fcsr) == K_FRAME_FCSR, "fcsr moved");
_Static_assert(offsetof(struct k_frame, f) == K_FRAME_F(0), "f moved");
_Static_assert(offsetof(struct k_frame, fcc) == K_FRAME_FCC(0), "fcc moved");
_Static_assert(offsetof(struct k_frame, record) == K_FRAME_RECORD, "the frame record moved");
_Static_assert(offsetof(struct cw_probe_regs, pc) == K_FRAME_PC, "a probe cannot use the frame");
_Static_assert(sizeof(struct k_frame) == K_FRAME_SIZE, "k_frame changed size");
_Static_assert(sizeof(jmp_buf) == K_KEPT_SIZE, "_JBLEN in arch.mk does not fit setjmp()");

/* Shared with the assembly files. */
uint64_t k_arch_starting_cpu;
const size_t k_cpu_size = sizeof(struct k_cpu);
void k_arch_thread_entry(void);
void k_arch_trap(struct k_frame *frame);

uint64_t k_arch_page_entry(uintptr_t address, enum k_page_kind kind)
{
	uint64_t entry = address | PTE_VALID;

	switch (kind) {
	case K_PAGE_TEXT:
		return entry | PTE_CACHED;
	case K_PAGE_CONSTANTS:
		return entry | PTE_CACHED | PTE_NO_EXEC;
	case K_PAGE_DATA:
		return entry | PTE_CACHED | PTE_WRITABLE | PTE_NO_EXEC;
	default:
		return entry | PTE_WRITABLE | PTE_NO_EXEC;
	}
}

uint64_t k_arch_table_entry(uintptr_t table)
{
	return table;
}

CW_NOTRACE uintptr_t k_arch_entry_address(uint64_t entry)
{
	return entry & PTE_ADDRESS;
}

/* LoongArch does not sign return addresses. */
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

	saved[K_KEPT_RA / sizeof(*saved)] = (uintptr_t)k_arch_thread_entry;
	return (uintptr_t)saved;
}

/* Taking a trap masks the NMI too, so let it back in as soon as that is safe. */
K_INLINE void allow_nmi_as_before(const struct k_frame *frame)
{
	if (frame->prmd & PRMD_IE)
		swap_csr_bits(CSR_CRMD, CRMD_IE, CRMD_IE);
}

CW_NOTRACE static const char *cause_of(unsigned code)
{
	switch (code) {
	case CODE_INVALID_LOAD:
		return "cannot read";
	case CODE_INVALID_STORE:
	case CODE_READ_ONLY:
		return "cannot write";
	case CODE_INVALID_FETCH:
	case CODE_NO_EXEC:
		return "cannot execute";
	case CODE_BAD_ADDRESS:
		return "bad address";
	case CODE_MISALIGNED:
		return "misaligned access";
	case CODE_ILLEGAL:
		return "illegal instruction";
	default:
		return "unexpected exception";
	}
}

CW_NOTRACE void k_arch_trap(struct k_frame *frame)
{
	uint64_t status = read_csr(CSR_ESTAT);
	unsigned code = status >> ESTAT_CODE_SHIFT & ((1u << ESTAT_CODE_BITS) - 1);

	frame->record[0] = k_mend_leaf_frame(frame->record[0], frame->ra, frame->leaf_record);
	if (code == CODE_BREAK) {
		allow_nmi_as_before(frame);
		k_breakpoint(frame, &frame->ra);
	} else if (code != CODE_INTERRUPT) {
		uintptr_t address = code <= CODE_MISALIGNED ? read_csr(CSR_BADV) : frame->pc;

		k_fault(frame, cause_of(code), code, address);
	} else if (status & K_NMI_ONLY) {
		k_nmi(frame);
	} else if (k_arch_irq_was_enabled(frame->ecfg)) {
		allow_nmi_as_before(frame);
		k_interrupt(frame);
	}
}

void k_arch_print_registers(const struct k_frame *frame)
{
	static const char names[][4] = {
		"ra", "tp", "sp", "a0", "a1", "a2", "a3", "a4", "a5", "a6",  "a7",
		"t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "r21", "fp",
		"s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8",
	};

	for (size_t i = 0; i < K_COUNT(names); i++)
		k_print_register(names[i], frame->r[i + 1]);
	k_print_register("pc", frame->pc);
	k_print_register("prmd", frame->prmd);
	k_print_register("ecfg", frame->ecfg);
}

enum cw_fp k_arch_fp(void)
{
	return CW_FP_BASIC;
}
