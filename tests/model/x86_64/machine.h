/* machine.h: x86-64's serialisation, on the model. */
#include "model.h"

static inline void store8(uintptr_t address, uint8_t byte)
{
	model_store(address, byte, sizeof(byte));
}

/* An unaligned store may reach instruction fetch in parts. */
static inline void store32(uintptr_t address, uint32_t word)
{
	for (size_t i = 0; i < sizeof(word); i++)
		store8(address + i, (uint8_t)(word >> (8 * i)));
}

static inline void serialize(void)
{
	model_resync();
}

static inline void pause(void)
{
}

static inline void io_barrier(void)
{
	model_io_barrier();
}
