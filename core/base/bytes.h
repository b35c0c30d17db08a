/* bytes.h: every file of the library is compiled with this, to decide what its symbols bind to. */
#ifndef __ASSEMBLER__

/*
 * Compilers call memset and memcpy even in freestanding code. The firmware's may have sites or not
 * exist, so the library gets its own.
 */
__asm__("memset = cw_memset\n"
	"memcpy = cw_memcpy\n");

/*
 * A position-independent firmware mostly applies only relative relocations, and a linker may leave
 * others for any symbol that is not hidden. This covers what the library only declares, too: the
 * symbols of its assembly and of the linker script.
 */
#pragma GCC visibility push(hidden)

#endif
