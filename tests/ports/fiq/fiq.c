/* fiq.c: a firmware at EL3, where a GICv3 signals the timer's interrupt as an FIQ. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

#define GICD_CTLR	     ((volatile uint32_t *)0x08000000)
#define GICR_WAKER	     ((volatile uint32_t *)0x080a0014)
#define GICR_ISENABLER	     ((volatile uint32_t *)0x080b0100)
#define CTLR_GROUP_0	     (1u << 0)
#define CTLR_AFFINITY	     (3u << 4)
#define SRE_SYSTEM_REGISTERS 0xf
#define SECURE_TIMER	     29
#define DAIF_F		     (1u << 6)

#define TICKS	    500
#define LEAST_DELAY 40 /* of the timer's counts, which are 16 instructions or fewer */
#define DELAYS	    23

#define WRITE(name, value) __asm__ volatile("msr " name ", %0; isb" : : "r"((uint64_t)(value)))

void take_fiq(void);

/* From the trampolines; the library's C masks with these. */
uintptr_t cw_irq_save(void);
void cw_irq_restore(uintptr_t state);

static _Alignas(16) char trace_buffer[4 * 1024 * 1024];
static volatile unsigned ticks;
static volatile unsigned steps;

__attribute__((noinline)) static void tick(void)
{
	ticks++;
}

__attribute__((noinline)) static void step(void)
{
	steps++;
}

/* The delay varies, so that FIQs land on every instruction of the loop. */
void take_fiq(void)
{
	uint64_t number;

	__asm__ volatile("mrs %0, icc_iar0_el1" : "=r"(number));
	if (number != SECURE_TIMER)
		return;
	tick();
	WRITE("cntps_tval_el1", LEAST_DELAY + ticks % DELAYS);
	WRITE("cntps_ctl_el1", ticks < TICKS);
	WRITE("icc_eoir0_el1", number);
}

static void start_ticking(void)
{
	*GICD_CTLR = CTLR_AFFINITY | CTLR_GROUP_0;
	*GICR_WAKER = 0;
	*GICR_ISENABLER = 1u << SECURE_TIMER;
	WRITE("icc_sre_el3", SRE_SYSTEM_REGISTERS);
	WRITE("icc_pmr_el1", 0xff);
	WRITE("icc_igrpen0_el1", 1);
	WRITE("cntps_tval_el1", LEAST_DELAY);
	WRITE("cntps_ctl_el1", 1);
	__asm__ volatile("msr daifclr, #3" : : : "memory");
}

static bool library_masks_fiq(void)
{
	uintptr_t outer = cw_irq_save();
	uintptr_t masked = cw_irq_save();

	cw_irq_restore(outer);
	return masked & DAIF_F;
}

static bool trace_steps(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
	};

	port.clock_hz = machine_clock_hz();
	if (cw_start(&port) || cw_command(cw_startup_commands()))
		return false;
	start_ticking();
	while (ticks < TICKS)
		step();
	print_number("masks FIQ", library_masks_fiq());
	print_number("ticks", ticks);
	print_number("steps", steps);
	return !cw_command("off; dump");
}

void solo_start(void)
{
	print_number("exit", !trace_steps());
}
