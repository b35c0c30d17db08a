/* The module's file, from the folder that the test names. */
	.section .rodata
	.globl	many_start, many_end
many_start:
	.incbin	"many.elf"
many_end:
