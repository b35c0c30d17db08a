/*
 * bridge.h: gives a machine of QEMU's its chip's debug hardware, so that the real OpenOCD can drive
 * it. Each folder here is one chip, but for dap/, which Arm's share.
 *
 *   OpenOCD -> jtag.c -> the chip -> gdb.c -> QEMU's GDB server
 */
#ifndef BRIDGE_H
#define BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT(n)			  (UINT64_C(1) << (n))
#define FIELD(value, first, bits) ((value) >> (first) & (BIT(bits) - 1))

/* From the chip. `file` is the bridge's second argument. */
struct scan {
	uint64_t bits;
	unsigned length;
};

extern struct scan chip_instruction_capture;
extern unsigned chip_idcode_instruction;

void chip_attach(const char *file);
void chip_run(void);  /* lets QEMU run what is not halted */
void chip_stop(void); /* stops QEMU, unseen by OpenOCD; also takes the news that it has stopped */
struct scan chip_capture(uint64_t instruction);
void chip_update(uint64_t instruction, uint64_t bits);

/* gdb.c. A reply is valid until the next. */
#define GDB_MAX_BYTES 1024

extern int gdb_socket;

void gdb_connect(const char *path);
__attribute__((format(printf, 1, 2))) void gdb_send(const char *format, ...);
const char *gdb_receive(void);
void gdb_continue(const char *actions); /* the reply comes when QEMU stops */
void gdb_interrupt(void);
const char *gdb_hex(const void *data, size_t size);
bool gdb_unhex(const char *text, void *data, size_t size);

#define gdb_ask(...) (gdb_send(__VA_ARGS__), gdb_receive())
#define gdb_do(...)  (*gdb_ask(__VA_ARGS__) == 'O') /* "OK" */

#endif
