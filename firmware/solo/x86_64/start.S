/* start.S: QEMU finds this by the PVH note, and enters it on CPU 0 in 32-bit mode, unpaged. */
#define XEN_NOTE_ENTRY 18
#define TABLE_ENTRY    0x03
#define LARGE_PAGE     0x83
#define CR4_PAE	       (1 << 5)
#define MSR_EFER       0xc0000080
#define EFER_LONG      (1 << 8)
#define CR0_PAGING     (1 << 31)
#define CODE_SEGMENT   0x00af9b000000ffff
#define CODE_SELECTOR  8

	.section .note.boot, "a", @note
	.balign	4
	.long	4, 8, XEN_NOTE_ENTRY
	.asciz	"Xen"
	.quad	_start

	.section .text.start, "ax"
	.code32
	.globl	_start
_start:
	cld
	mov	$bss_start, %edi
	mov	$bss_end, %ecx
	sub	%edi, %ecx
	xor	%eax, %eax
	rep stosb

	/* Two writable pages of 2 MiB hold the whole firmware. */
	movl	$page_tables + 0x1000 + TABLE_ENTRY, page_tables
	movl	$page_tables + 0x2000 + TABLE_ENTRY, page_tables + 0x1000
	movl	$LARGE_PAGE, page_tables + 0x2000
	movl	$0x200000 + LARGE_PAGE, page_tables + 0x2008
	mov	$page_tables, %eax
	mov	%eax, %cr3
	mov	$CR4_PAE, %eax
	mov	%eax, %cr4
	mov	$MSR_EFER, %ecx
	rdmsr
	or	$EFER_LONG, %eax
	wrmsr
	mov	%cr0, %eax
	or	$CR0_PAGING, %eax
	mov	%eax, %cr0
	lgdt	gdt_pointer
	ljmp	$CODE_SELECTOR, $1f

	.code64
1:	mov	$stack_top, %esp
	call	solo_start
2:	hlt
	jmp	2b

	.section .rodata
	.balign	8
gdt:
	.quad	0, CODE_SEGMENT
gdt_pointer:
	.word	gdt_pointer - gdt - 1
	.long	gdt

	.bss
	.balign	0x1000
	.globl	page_tables, page_tables_end
page_tables:
	.skip	3 * 0x1000
page_tables_end:
