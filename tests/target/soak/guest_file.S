/* The file of tests/modules/guest. */
	.section .rodata
	.globl	guest_start, guest_end
guest_start:
	.incbin	GUEST_FILE
guest_end:
