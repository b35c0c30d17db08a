/* prologue.c: recognises the code that makes a frame record. */
#include "platform.h"

#define PUSH_RBP       0x55
#define MOV_RSP_TO_RBP 0x4889e5
#define SUB8_FROM_RSP  0x4883ec
#define SUB32_FROM_RSP 0x4881ec

/* A frame pointer is set before there is room for locals. Later, rbp would get one's address. */
bool k_arch_makes_frame_record(const void *function, size_t size)
{
	const uint8_t *code = function;
	uint32_t last_three = 0;
	bool pushed = false;

	for (size_t i = 0; i < size; i++) {
		last_three = (last_three << 8 | code[i]) & 0xffffff;
		if (last_three == MOV_RSP_TO_RBP)
			return pushed;
		if (last_three == SUB8_FROM_RSP || last_three == SUB32_FROM_RSP)
			return false;
		pushed |= code[i] == PUSH_RBP;
	}
	return false;
}
