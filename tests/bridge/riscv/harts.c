/*
 * harts.c: debug mode, which QEMU lacks. QEMU stops as a whole, but continues only the harts that
 * it is told to: a halted hart is one that is left out. Its registers are kept here meanwhile.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "riscv.h"

#define CSR_MSTATUS 0x300
#define CSR_MIE	    0x304
#define CSR_MTVEC   0x305
#define CSR_MEPC    0x341
#define CSR_MCAUSE  0x342
#define CSR_MIP	    0x344
#define CSR_TSELECT 0x7a0
#define CSR_TDATA1  0x7a1
#define CSR_TDATA2  0x7a2
#define CSR_DCSR    0x7b0
#define CSR_DPC	    0x7b1
#define PRIVILEGE   (-1) /* QEMU numbers it just below the CSRs */

#define MACHINE_MODE	    3
#define MCAUSE_BREAKPOINT   3
#define SUPERVISOR_SOFTWARE BIT(1)

#define DCSR_PRIVILEGE	 UINT64_C(3)
#define DCSR_STEP	 BIT(2)
#define DCSR_CAUSE_SHIFT 6
#define DCSR_EBREAKM	 BIT(15)
#define DCSR_EBREAKS	 (BIT(12) | BIT(13) | DCSR_EBREAKM)
#define DCSR_VERSION	 BIT(30)

#define TRIGGERS	2
#define TRIGGER_EXECUTE BIT(2)
#define TRIGGER_MATCH	BIT(61)

enum halt_cause {
	BY_EBREAK = 1,
	BY_TRIGGER,
	BY_REQUEST,
	BY_STEP,
};

static struct hart {
	char thread[8]; /* QEMU's name for it */
	int first_csr;	/* and its number for CSR 0 */

	bool halted;
	struct {
		uint64_t x[32];
		uint64_t pc;
	} saved;
	uint64_t halted_at;
	uint64_t dcsr;
	uint64_t ebreak_vector; /* where an EBREAK in M-mode would go */

	uint64_t tselect;
	uint64_t tdata1[TRIGGERS];
	uint64_t tdata2[TRIGGERS];
} harts[HARTS];

static bool qemu_is_running;

static void choose(const struct hart *hart)
{
	if (!gdb_do("Hg%s", hart->thread))
		errx(EXIT_FAILURE, "QEMU has no thread %s", hart->thread);
}

static bool try_get(const struct hart *hart, int csr, uint64_t *value)
{
	choose(hart);
	return gdb_unhex(gdb_ask("p%x", hart->first_csr + csr), value, sizeof(*value));
}

static uint64_t get(const struct hart *hart, int csr)
{
	uint64_t value;

	if (!try_get(hart, csr, &value))
		errx(EXIT_FAILURE, "cannot read CSR 0x%x", csr);
	return value;
}

static bool set(const struct hart *hart, int csr, uint64_t value)
{
	choose(hart);
	return gdb_do("P%x=%s", hart->first_csr + csr, gdb_hex(&value, sizeof(value)));
}

static int find_first_csr(const struct hart *hart)
{
	const char *mstatus, *number;

	choose(hart);
	/* QEMU refuses single registers to a client that has not read this. */
	gdb_ask("qXfer:features:read:target.xml:0,7ff");
	mstatus = strstr(gdb_ask("qXfer:features:read:riscv-csr.xml:0,7ff"), "\"mstatus\"");
	number = mstatus ? strstr(mstatus, "regnum=\"") : NULL;
	if (!number)
		errx(EXIT_FAILURE, "QEMU does not describe mstatus");
	return (int)strtol(number + strlen("regnum=\""), NULL, 10) - CSR_MSTATUS;
}

/* QEMU shows the E51 as process 1, and the U54s as process 2. It must have been given -S. */
void harts_attach(void)
{
	gdb_ask("qSupported:multiprocess+");
	gdb_ask("vAttach;2");
	gdb_ask("Qqemu.PhyMemMode:1");
	for (int id = 0; id < HARTS; id++) {
		snprintf(harts[id].thread, sizeof(harts[id].thread), "p%02d.%02d", id ? 2 : 1,
			 id + 1);
		harts[id].first_csr = find_first_csr(&harts[id]);
	}
}

static void enter_debug_mode(struct hart *hart, enum halt_cause cause)
{
	hart->dcsr &= DCSR_EBREAKS | DCSR_STEP;
	hart->dcsr |= DCSR_VERSION | (uint64_t)cause << DCSR_CAUSE_SHIFT | get(hart, PRIVILEGE);
	if (!gdb_unhex(gdb_ask("g"), &hart->saved, sizeof(hart->saved)))
		errx(EXIT_FAILURE, "cannot read the registers");
	hart->halted_at = hart->saved.pc;
	hart->halted = true;
}

static void set_breakpoint(bool on, uint64_t address)
{
	gdb_ask("%c1,%" PRIx64 ",2", on ? 'Z' : 'z', address);
}

/* QEMU's breakpoints are for all harts. That is enough, as OpenOCD gives each the same. */
static void set_breakpoints(bool on)
{
	for (const struct hart *hart = harts; hart < harts + HARTS; hart++) {
		for (int i = 0; i < TRIGGERS && !hart->halted; i++) {
			if (hart->tdata1[i] & TRIGGER_EXECUTE)
				set_breakpoint(on, hart->tdata2[i]);
		}
		if (!hart->halted && hart->dcsr & DCSR_EBREAKM)
			set_breakpoint(on, hart->ebreak_vector);
	}
}

static void take_breakpoint(struct hart *hart)
{
	enter_debug_mode(hart, BY_TRIGGER);
	if (!(hart->dcsr & DCSR_EBREAKM) || hart->saved.pc != hart->ebreak_vector)
		return;
	if (get(hart, CSR_MCAUSE) != MCAUSE_BREAKPOINT)
		errx(EXIT_FAILURE, "a routine of OpenOCD's trapped at 0x%" PRIx64,
		     get(hart, CSR_MEPC));
	enter_debug_mode(hart, BY_EBREAK);
	hart->saved.pc = hart->halted_at = get(hart, CSR_MEPC);
}

void chip_stop(void)
{
	struct hart *stopped = NULL;
	const char *reply;

	if (!qemu_is_running)
		return;
	qemu_is_running = false;
	/* If QEMU has just stopped by itself, it ignores this, and the reply tells why. */
	gdb_interrupt();
	reply = gdb_receive();
	for (struct hart *hart = harts; hart < harts + HARTS; hart++) {
		if (!strncmp(reply, "T05", 3) && strstr(reply, hart->thread))
			stopped = hart;
	}
	set_breakpoints(false);
	if (stopped)
		take_breakpoint(stopped);
}

void chip_run(void)
{
	char actions[HARTS * sizeof(";c:p00.00")];
	size_t length = 0;

	for (const struct hart *hart = harts; hart < harts + HARTS; hart++) {
		if (!hart->halted)
			length += (size_t)sprintf(actions + length, ";c:%.7s", hart->thread);
	}
	if (qemu_is_running || !length)
		return;
	memory_sync();
	set_breakpoints(true);
	gdb_continue(actions);
	qemu_is_running = true;
}

bool hart_is_halted(unsigned id)
{
	return harts[id].halted;
}

void hart_halt(unsigned id)
{
	chip_stop();
	if (!harts[id].halted)
		enter_debug_mode(&harts[id], BY_REQUEST);
}

/*
 * Debug mode ends a WFI, but in QEMU only an interrupt does. So make one pending that cannot be
 * taken, and run the hart into a breakpoint on its first instruction.
 */
static void wake(const struct hart *hart)
{
	uint64_t mstatus = get(hart, CSR_MSTATUS);
	uint64_t mie = get(hart, CSR_MIE);
	uint64_t mip = get(hart, CSR_MIP);

	set(hart, PRIVILEGE, MACHINE_MODE);
	set(hart, CSR_MSTATUS, 0);
	set(hart, CSR_MIE, SUPERVISOR_SOFTWARE);
	set(hart, CSR_MIP, SUPERVISOR_SOFTWARE);
	set_breakpoint(true, hart->saved.pc);
	gdb_ask("vCont;c:%s", hart->thread);
	set_breakpoint(false, hart->saved.pc);
	set(hart, CSR_MIP, mip);
	set(hart, CSR_MIE, mie);
	set(hart, CSR_MSTATUS, mstatus);
}

void hart_resume(unsigned id)
{
	struct hart *hart = &harts[id];

	if (!hart->halted)
		return;
	chip_stop();
	memory_sync();
	choose(hart);
	gdb_ask("G%s", gdb_hex(&hart->saved, sizeof(hart->saved)));
	if (hart->saved.pc != hart->halted_at || hart->dcsr & DCSR_STEP)
		wake(hart);
	set(hart, PRIVILEGE, hart->dcsr & DCSR_PRIVILEGE);
	hart->ebreak_vector = get(hart, CSR_MTVEC);
	hart->halted = false;

	/* For the tests. Whatever these bits say, an EBREAK below M-mode halts no hart here. */
	printf("hart %u resumes at 0x%" PRIx64 " with ebreak bits 0x%" PRIx64 "\n", id,
	       hart->saved.pc, hart->dcsr & DCSR_EBREAKS);
	fflush(stdout);

	if (hart->dcsr & DCSR_STEP) {
		gdb_ask("vCont;s:%s", hart->thread);
		enter_debug_mode(hart, BY_STEP);
	}
}

uint64_t *hart_registers(unsigned id)
{
	return harts[id].saved.x;
}

static uint64_t *debug_csr(struct hart *hart, unsigned csr)
{
	switch (csr) {
	case CSR_DCSR:
		return &hart->dcsr;
	case CSR_DPC:
		return &hart->saved.pc;
	case CSR_TSELECT:
		return &hart->tselect;
	case CSR_TDATA1:
		return &hart->tdata1[hart->tselect];
	case CSR_TDATA2:
		return &hart->tdata2[hart->tselect];
	default:
		return NULL;
	}
}

bool hart_read_csr(unsigned id, unsigned csr, uint64_t *value)
{
	const uint64_t *own = debug_csr(&harts[id], csr);

	if (own) {
		*value = csr == CSR_TDATA1 ? *own | TRIGGER_MATCH : *own;
		return true;
	}
	chip_stop();
	return try_get(&harts[id], (int)csr, value);
}

bool hart_write_csr(unsigned id, unsigned csr, uint64_t value)
{
	uint64_t *own = debug_csr(&harts[id], csr);

	if (own) {
		*own = csr == CSR_TSELECT ? value % TRIGGERS : value;
		return true;
	}
	chip_stop();
	return set(&harts[id], (int)csr, value);
}
