/* The file of the module that module.mk has built. */
	.section .rodata
	.globl	module_start, module_end
module_start:
	.incbin	MODULE_FILE
module_end:
