/*
 * riscv.h: gives QEMU's sifive_u the FU540's debug hardware.
 *
 *   transport.c -> module.c -> harts.c, memory.c
 *
 * Like the chip, it follows version 0.13 of the RISC-V debug specification, gives direct access
 * only to the general registers, and does all else through a program buffer.
 */
#ifndef RISCV_H
#define RISCV_H

#include "../bridge.h"

#define HARTS 5

/* module.c: the registers behind the debug module interface. */
uint32_t module_read(unsigned address);
void module_write(unsigned address, uint32_t value);

/* harts.c. Registers can be reached only while their hart is halted. */
void harts_attach(void);
bool hart_is_halted(unsigned id);
void hart_halt(unsigned id);
void hart_resume(unsigned id);
uint64_t *hart_registers(unsigned id);
bool hart_read_csr(unsigned id, unsigned csr, uint64_t *value);
bool hart_write_csr(unsigned id, unsigned csr, uint64_t value);

/* memory.c: physical memory. These return false for a bus error. */
void memory_use_flash(const char *path);
bool memory_read(uint64_t address, void *data, size_t size);
bool memory_write(uint64_t address, const void *data, size_t size);
void memory_sync(void); /* before QEMU runs */

#endif
