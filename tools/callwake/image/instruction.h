/* instruction.h: one instruction, as a probe must know it. arch/<isa>/host/decode.h fills it in. */
#ifndef IMAGE_INSTRUCTION_H
#define IMAGE_INSTRUCTION_H

#include <string.h>

#include "base/array.h"
#include "format/isa.h"
#include "format/plan.h"

/* How control goes on. The first four have a `step.target`. */
enum flow {
	FLOW_BRANCH = 1,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_LITERAL, /* straight on, but it reads data in the text */
	FLOW_AWAY,    /* by a register, and not back */
	FLOW_TRAP_RETURN,
	FLOW_EXCLUSIVE_LOAD,
	FLOW_EXCLUSIVE_STORE,
};

struct instruction {
	uint64_t address;
	struct cw_step step;
	enum flow flow;	     /* 0: straight on */
	const char *refusal; /* why it cannot be probed, or NULL */
};

#define TRAPS_ITSELF	    "it traps, or waits for an interrupt"
#define SETS_FIXED_REGISTER "it sets a register that a trap handler does not put back"

static inline uint64_t instruction_target(const struct instruction *instruction)
{
	return instruction->address + (uint64_t)instruction->step.target;
}

/* For decoders, which begin with this one. */
static inline void run_a_copy(struct instruction *instruction, const uint8_t *code, size_t size)
{
	instruction->step.original.size = (uint8_t)size;
	memcpy(instruction->step.original.bytes, code, size);
	instruction->step.code = instruction->step.original;
}

static inline void run_instead(struct instruction *instruction, uint32_t word)
{
	instruction->step.code.size = sizeof(word);
	memcpy(instruction->step.code.bytes, &word, sizeof(word));
}

static inline void go_to(struct instruction *instruction, int64_t target)
{
	instruction->step.code.size = 0;
	instruction->step.target = target;
}

static inline void set_register(struct instruction *instruction, unsigned number, int64_t value)
{
	instruction->step.sets = (uint8_t)(CW_BASE_REGISTER + number);
	instruction->step.value = value;
}

/* Where a register is the base, the caller sets that. */
static inline void call(struct instruction *instruction, unsigned link, int64_t target)
{
	go_to(instruction, target);
	set_register(instruction, link, instruction->step.original.size);
	instruction->flow = instruction->step.base ? 0 : FLOW_CALL;
}

static inline void jump(struct instruction *instruction, int64_t target)
{
	go_to(instruction, target);
	instruction->flow = FLOW_JUMP;
}

/* Its code has been changed to skip one jump. */
static inline void branch(struct instruction *instruction, int64_t target)
{
	instruction->step.branches = true;
	instruction->step.target = target;
	instruction->flow = FLOW_BRANCH;
}

static inline void load_address(struct instruction *instruction, unsigned number, int64_t distance)
{
	go_to(instruction, instruction->step.original.size);
	set_register(instruction, number, distance);
}

static inline int64_t signed_field(uint32_t word, unsigned from, unsigned bits)
{
	return cw_sign_extend(word >> from, bits);
}

#endif
