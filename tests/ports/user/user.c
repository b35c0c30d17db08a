/* user.c: a RISC-V kernel that ends up in user mode, with page tables that lack the kernel. */
#include <callwake.h>
#include <callwake/port.h>

#include "print.h"

#define PAGE	     4096ul
#define ENTRIES	     512
#define SV39	     (8ul << 60)
#define TO_TABLE     0x01 /* valid */
#define KERNEL_CODE  0x4b /* also readable, executable and accessed */
#define USER_CODE    0x5b
#define JUMP_TO_SELF 0x6f
#define SSTATUS_SPP  0x100

static _Alignas(16) char trace_buffer[16 * 1024];
static _Alignas(PAGE) uint64_t tables[3][ENTRIES];
static _Alignas(PAGE) uint32_t pages[2][PAGE / sizeof(uint32_t)];

static void map(const void *page, unsigned rights)
{
	uintptr_t address = (uintptr_t)page;

	tables[0][address >> 30] = (uintptr_t)tables[1] >> 2 | TO_TABLE;
	tables[1][(address >> 21) % ENTRIES] = (uintptr_t)tables[2] >> 2 | TO_TABLE;
	tables[2][address / PAGE % ENTRIES] = address >> 2 | rights;
}

__attribute__((noinline)) static void go_to_user(void)
{
	/* csrw satp, a0; sfence.vma; sret */
	static const uint32_t way_out[] = { 0x18051073, 0x12000073, 0x10200073 };

	for (size_t i = 0; i < sizeof(way_out) / sizeof(*way_out); i++)
		pages[0][i] = way_out[i];
	pages[1][0] = JUMP_TO_SELF;
	map(pages[0], KERNEL_CODE);
	map(pages[1], USER_CODE);
	__asm__ volatile("csrw sepc, %0; csrc sstatus, %1; fence.i"
			 :
			 : "r"(pages[1]), "r"(SSTATUS_SPP)
			 : "memory");
	print("leaving\n");
	((void (*)(uintptr_t))(uintptr_t)pages[0])(SV39 | (uintptr_t)tables / PAGE);
}

void solo_start(void)
{
	static struct cw_port port = {
		.write = write_text,
		.buffer = trace_buffer,
		.buffer_size = sizeof(trace_buffer),
	};

	port.clock_hz = machine_clock_hz();
	if (!cw_start(&port) && !cw_command("graph go_to_user"))
		go_to_user();
}
