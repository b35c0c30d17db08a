/* machine.h: x86-64's serialisation, on the model. */
#include "model.h"

static inline void store8(uintptr_t address, uint8_t byte)
{
	model_store(address, byte, sizeof(byte));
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
