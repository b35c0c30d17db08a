/*
 * first.h: lets --gc-sections drop dead functions that GCC 12 has given sites. The glue passes it
 * to the compiler with -include. Nothing else needs it.
 *
 * GCC 12 lists all of a file's sites in one table, and ties that table to the file's first
 * function. If that function is live, the table keeps every other one alive too. So this header
 * supplies a first function that nothing calls, and the table is dropped with it. `callwake
 * prepare` finds the sites without it.
 */
#ifndef CALLWAKE_FIRST_H
#define CALLWAKE_FIRST_H

/* Many builds define __ASSEMBLY__ when they preprocess a linker script as C. */
#if defined(__GNUC__) && __GNUC__ < 13 && !defined(__clang__) && !defined(__ASSEMBLER__) && \
	!defined(__ASSEMBLY__)

/*
 * callwake.ld sizes the library's own table by the compiler's, so the size must outlive the table:
 * the assembler makes .cw_listed_size just as large. The compiler has just written this function's
 * entry, so `.previous` is the table, and what it writes later comes before subsection 1. With LTO
 * several files share one table, which .ifndef counts once.
 */
__attribute__((used, no_reorder, no_instrument_function, patchable_function_entry(1, 1),
	       section(".cw_first"))) static void
cw_first(void)
{
	__asm__(".ifndef .Lcw_table_start\n"
		".previous\n"
		".Lcw_table_start:\n"
		".subsection 1\n"
		".Lcw_table_end:\n"
		".section .cw_listed_size, \"\", %progbits\n"
		".skip .Lcw_table_end - .Lcw_table_start\n"
		".section .cw_first\n"
		".endif");
}

#endif
#endif
