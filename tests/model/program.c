/* program.c: a text of three functions and a static key, and how a CPU executes it. */
#include <string.h>

#include "model.h"
#include "hook/dispatch.h"
#include "hook/return.h"

#define FUNCTION_SIZE 24
#define KEY_SITE      ((uintptr_t)text + 96)
#define KEY_LABEL     ((uintptr_t)text + 112)
#define JUMP_TABLE    ((uintptr_t)text + 128) /* twice, as RISC-V has it */
#define PROBE_SLOTS   144		      /* nothing is ever fetched from the table */
#define ENTRY_SIZE    4
#define ENTRY(n)      (JUMP_TABLE + (uintptr_t)(n) * ENTRY_SIZE)

struct cw_key model_key;

static struct cw_site sites[FUNCTIONS];
static uintptr_t jumps[] = { KEY_SITE, KEY_LABEL, (uintptr_t)&model_key };

const uintptr_t cw_trampolines[CW_TRAMPOLINES] = { ENTRY(0), ENTRY(1), ENTRY(2), ENTRY(3), ENTRY(4),
						   ENTRY(5), ENTRY(6), ENTRY(7), ENTRY(8) };

struct cw_site_counts cw_site_counts = { .is_prepared = true, .usable = FUNCTIONS };

const struct cw_image cw_image = {
	.text_start = (const char *)text,
	.text_end = (const char *)text + IMAGE_SIZE,
	.sites = sites,
	.probe_slots = (const char *)text + PROBE_SLOTS,
	.jumps_start = jumps,
	.jumps_end = jumps + CW_COUNT(jumps),
};

uintptr_t function_address(unsigned function)
{
	return (uintptr_t)text + CW_POINTER_SIZE + function * FUNCTION_SIZE;
}

uintptr_t place_address(unsigned place)
{
	return function_address(FUNCTIONS) + place * CW_POINTER_SIZE;
}

void program_load(void)
{
	for (size_t i = 0; i < TEXT_SIZE; i += rules.compiled_nop_size)
		memcpy(&text[i], &rules.compiled_nop, rules.compiled_nop_size);
	for (unsigned i = 0; i < PLACES; i++)
		memcpy((void *)place_address(i), &cw_isa.nop, cw_isa.insn_size);
	memcpy((void *)KEY_SITE, &cw_isa.nop, cw_isa.insn_size);
	for (unsigned i = 0; i < FUNCTIONS; i++)
		sites[i] = (struct cw_site){ .offset = function_address(i) - (uintptr_t)text };
}

/* What a decoder of hardware trace would expect at this instant. */
static void check_against_log(uintptr_t at, cw_insn insn)
{
	const struct cw_text_record *records = cw_system.text_log.records;
	size_t count = cw_system.text_log.count;

	while (count--) {
		uintptr_t offset = at - records[count].address;
		cw_insn logged;

		if (offset >= records[count].size)
			continue;
		logged = records[count].after >> (8 * offset);
		if (memcmp(&logged, &insn, cw_isa.insn_size) != 0)
			violation("CPU %u ran 0x%lx, which is not what the log says", current_cpu(),
				  insn);
		return;
	}
}

/* Tells from the registers what the handler did. */
static struct decoded take_trap(uintptr_t at, uintptr_t link)
{
	uintptr_t next = at + cw_isa.insn_size;
	uintptr_t stack[1] = { 0 };
	struct cw_breakpoint registers = { at, (uintptr_t)(stack + 1), link };
	bool returns;

	/* The trap masks interrupts at once: fetch() and this are one step. */
	bool was_masked = cpu_mask(true);

	if (!cw_breakpoint(&registers))
		violation("CPU %u met a trap that the patcher disowns", current_cpu());
	cpu_mask(was_masked);

	if (registers.pc == next)
		return (struct decoded){ registers.link != link ? OP_SAVER : OP_NOP,
					 registers.link };
	returns = cw_isa.saver_size ? registers.link == next : stack[0] == next;
	return (struct decoded){ returns ? OP_CALL : OP_JUMP, registers.pc };
}

static struct decoded execute(uintptr_t at, uintptr_t link)
{
	struct decoded decoded;
	cw_insn insn;

	step_at(at);
	insn = fetch(at);
	decoded = decode(at, insn, link);
	if (decoded.operation == OP_TRAP)
		return take_trap(at, link);
	if (decoded.operation == OP_ILLEGAL)
		violation("CPU %u ran 0x%lx, which is no instruction", current_cpu(), insn);
	check_against_log(at, insn);
	return decoded;
}

/* Only the return trampoline calls it, so no header has it. */
uintptr_t cw_return_slow(uintptr_t sp, uintptr_t *result, uintptr_t fp, struct cw_thread *thread);

/* The function's body is empty, so a return that was hooked follows at once. */
static void enter_trampoline(enum cw_trampoline trampoline, struct cw_regs *regs)
{
	uintptr_t result = 0;

	if (trampoline == CW_TRAMPOLINE_GRAPH ||
	    (trampoline == CW_TRAMPOLINE_FUNCTION && record_quickly(regs)))
		return;
	cw_hook_dispatch(regs);
	if (regs->caller == (uintptr_t)cw_return_trampoline)
		cw_return_slow(regs->sp, &result, 0, cw_this_thread());
}

void call_function(unsigned function, uintptr_t caller)
{
	uintptr_t at = function_address(function);
	struct decoded saver = { OP_SAVER, 0 };
	struct decoded call;
	uintptr_t entry;

	if (cw_isa.saver_size)
		saver = execute(at, 0);
	at += cw_isa.saver_size;
	call = execute(at, saver.operation == OP_SAVER ? saver.target : 0);
	if (call.operation == OP_NOP)
		return;

	if (saver.operation != OP_SAVER)
		violation("CPU %u called a trampoline without the LR-saver", current_cpu());
	entry = (call.target - JUMP_TABLE) / ENTRY_SIZE;
	if (call.operation != OP_CALL || call.target % ENTRY_SIZE || entry >= 2 * CW_TRAMPOLINES)
		violation("CPU %u left a site for 0x%lx", current_cpu(), call.target);

	enter_trampoline(entry % CW_TRAMPOLINES, &(struct cw_regs){ .pc = at + cw_isa.insn_size,
								    .sp = (uintptr_t)&entry,
								    .caller = caller });
}

bool test_key(void)
{
	struct decoded decoded = execute(KEY_SITE, 0);

	if (decoded.operation != OP_NOP &&
	    (decoded.operation != OP_JUMP || decoded.target != KEY_LABEL))
		violation("CPU %u left a static key for 0x%lx", current_cpu(), decoded.target);
	return decoded.operation == OP_JUMP;
}
