/* runtime.cpp: what compiled C++ calls by itself. An application may define any of it anew. */
#include <stdio.h>
#include <stdlib.h>

#define REPLACEABLE __attribute__((weak))

[[noreturn]] static void give_up(const char *reason)
{
	fputs(reason, stderr);
	abort();
}

REPLACEABLE void *operator new(size_t size)
{
	void *memory = malloc(size ? size : 1);

	if (!memory)
		give_up("`new` found no memory\n");
	return memory;
}

REPLACEABLE void *operator new[](size_t size)
{
	return operator new(size);
}

REPLACEABLE void operator delete(void *memory) noexcept
{
	free(memory);
}

REPLACEABLE void operator delete[](void *memory) noexcept
{
	operator delete(memory);
}

REPLACEABLE void operator delete(void *memory, size_t) noexcept
{
	operator delete(memory);
}

REPLACEABLE void operator delete[](void *memory, size_t) noexcept
{
	operator delete[](memory);
}

extern "C" {

REPLACEABLE void *__dso_handle;

REPLACEABLE void __cxa_pure_virtual()
{
	give_up("a pure virtual function was called\n");
}
}
