/*
 * platform.h: what the kernel asks of an architecture and of a board's drivers, and the entry
 * points that it gives them. "No site" marks what runs where tracing must not: outside the
 * library's brackets, or before it knows the CPU.
 */
#ifndef K_PLATFORM_H
#define K_PLATFORM_H

/*
 * <arch.h> has struct k_frame, with at least `pc` and `sp`, and these, inline:
 *
 *   k_this_cpu()                   stable only with interrupts masked
 *   k_arch_irq_save(), _restore(), _was_enabled(), _enable()       none of them masks NMIs
 *   k_arch_sleep()                 with interrupts masked: waits until one is pending
 *   k_arch_relax()
 *   k_arch_set_tls(pointer)
 *   k_arch_frame_pointer(frame)
 *   k_arch_unframed_returns(frame, returns)   up to two places of a return address that no
 *                                  frame record holds yet
 *
 *   K_TLS_HEADER, K_TLS_BELOW      bytes kept at the thread pointer; whether variables precede it
 *   K_JMP_BUF_SP                   the word of a jmp_buf that holds the stack pointer
 *   K_PAGE_LEVELS, K_TEXT_ALIAS
 *   K_ELF_MACHINE, K_RELOCATION_RELATIVE, K_RELOCATIONS_BY_SYMBOL    for modules
 */
#include <arch.h>
#include <board.h>

#define K_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* An <arch.h> with larger pages says so, and its arch.mk gives the linker that max-page-size. */
#ifndef K_PAGE_BITS
#define K_PAGE_BITS 12
#endif
#define K_PAGE_SIZE (1 << K_PAGE_BITS)

/* k_cpu_stacks holds, for each CPU: a guard page, its fault stack, a guard page, its idle stack. */
#define K_FAULT_STACK_TOP (K_PAGE_SIZE + 0x8000)
#define K_IDLE_STACK_TOP  (K_FAULT_STACK_TOP + K_PAGE_SIZE + 0x10000)
#define K_CPU_STACKS_SIZE K_IDLE_STACK_TOP

/* The page tables follow .bss, and take no more than this. */
#define K_PAGE_TABLE_ROOM 0x400000

#ifdef __ASSEMBLER__

/* clang-format off */
#define K_FUNCTION(name) .globl name; .type name, %function; .balign 4; name:
#define K_END(name)	 .size name, . - name
/* clang-format on */

#else

#include <callwake/port.h>

#define K_FOREVER UINT64_MAX

/* The kernel's entry points. Each CPU comes with its idle stack, vectors, FPU and CPU pointer. */

_Noreturn void k_boot(uintptr_t boot_argument, uintptr_t hardware_id); /* .bss is clear */
_Noreturn void k_boot_secondary(void);				       /* the MMU is on */
_Noreturn void k_thread_begin(void);

/* Traps come with every register saved, FP included, and interrupts masked. */
void k_interrupt(struct k_frame *frame); /* on the thread's stack; may reschedule */
void k_nmi(struct k_frame *frame);
void k_breakpoint(struct k_frame *frame, uintptr_t *link); /* frame->pc is the breakpoint's own */
_Noreturn void k_fault(const struct k_frame *frame, const char *cause, uintptr_t code,
		       uintptr_t address); /* on the fault stack */
void k_print_register(const char *name, uintptr_t value);

/* The architecture. */

enum k_page_kind {
	K_PAGE_TEXT,
	K_PAGE_CONSTANTS,
	K_PAGE_DATA,
	K_PAGE_DEVICE,
};

/* Page tables have 512 entries, 0 is an absent one, and they never change after boot. */
extern uint64_t k_page_root[];

uint64_t k_arch_page_entry(uintptr_t address, enum k_page_kind kind);
uint64_t k_arch_table_entry(uintptr_t table);
uintptr_t k_arch_entry_address(uint64_t entry); /* no site */
void k_arch_enable_mmu(void);
void k_arch_enable_protection(void); /* of return addresses; after the MMU; no site */
bool k_arch_needs_basic_nop(void);
enum cw_fp k_arch_fp(void);

/* Returns a stack pointer from which k_arch_switch() goes to k_thread_begin(). */
uintptr_t k_arch_new_stack(uintptr_t top);
void k_arch_switch(uintptr_t *old_sp, uintptr_t new_sp); /* no site */
void k_arch_print_registers(const struct k_frame *frame);

/* Whether the first `size` bytes of a function make its frame record. When in doubt, false. */
bool k_arch_makes_frame_record(const void *function, size_t size);

/* Drivers. They also define k_clock() (no site), k_clock_hz(), k_send_ipi() and k_send_nmi(). */

struct k_machine {
	uintptr_t ram_end; /* of the RAM that holds the image */
	unsigned cpu_count;
	uintptr_t hardware_ids[BOARD_MAX_CPUS];
};

void k_machine_probe(struct k_machine *machine, uintptr_t boot_argument);
bool k_cpu_start(unsigned index, uintptr_t hardware_id); /* one at a time */
void k_power_off(void);

#define K_UART_OVERRUN (-2)

void k_uart_init(void);
bool k_uart_put(char c); /* false while it is full; no site */
int k_uart_get(void);	 /* -1 while it is empty; K_UART_OVERRUN once, if input was lost */
void k_uart_interrupt_on_input(bool on);
void k_uart_drain(void); /* until all is sent; only a k_power_off() that calls it needs it */

/* One interrupt on this CPU once k_clock() reaches `deadline`. Also silences the last one. */
void k_timer_set(uint64_t deadline);

enum k_irq_source {
	K_IRQ_NONE,
	K_IRQ_TIMER,
	K_IRQ_IPI,
	K_IRQ_CONSOLE,
};

struct k_irq {
	enum k_irq_source source;
	unsigned number; /* the hardware's, for traces */
	uint32_t token;	 /* the driver's own */
};

void k_irq_init(unsigned cpu);			       /* on that CPU */
struct k_irq k_irq_claim(const struct k_frame *frame); /* no site */
void k_irq_done(struct k_irq irq);
void k_nmi_acknowledge(void); /* no site */

K_INLINE uint8_t k_read8(uintptr_t address)
{
	return *(volatile uint8_t *)address;
}

K_INLINE void k_write8(uintptr_t address, uint8_t value)
{
	*(volatile uint8_t *)address = value;
}

K_INLINE uint32_t k_read32(uintptr_t address)
{
	return *(volatile uint32_t *)address;
}

K_INLINE void k_write32(uintptr_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

#endif
#endif
