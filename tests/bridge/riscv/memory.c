/* memory.c: physical memory as a halted hart sees it, with QEMU's SPI flash made true to life. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "riscv.h"

#define RAM	     0x80000000
#define FLASH_WINDOW 0x20000000
#define FLASH_SIZE   0x2000000

#define SPI_SELECT_MODE 0x10040018
#define SPI_TX_DATA	0x10040048
#define SELECT_AUTO	0
#define SELECT_HOLD	2

static int flash = -1;

/* A request for each word would be slow, so RAM goes through a cache of one large line. */
static struct {
	uint64_t address; /* 0 while it is empty */
	bool dirty;
	uint8_t bytes[GDB_MAX_BYTES];
} line;

static bool fetch(uint64_t address, void *data, size_t size)
{
	chip_stop();
	return gdb_unhex(gdb_ask("m%" PRIx64 ",%zx", address, size), data, size);
}

static bool store(uint64_t address, const void *data, size_t size)
{
	chip_stop();
	return gdb_do("M%" PRIx64 ",%zx:%s", address, size, gdb_hex(data, size));
}

void memory_sync(void)
{
	if (line.dirty && !store(line.address, line.bytes, sizeof(line.bytes)))
		errx(EXIT_FAILURE, "cannot write RAM at 0x%" PRIx64, line.address);
	line.address = 0;
	line.dirty = false;
}

static uint8_t *cached(uint64_t address)
{
	uint64_t offset = address % sizeof(line.bytes);

	if (line.address != address - offset) {
		memory_sync();
		if (!fetch(address - offset, line.bytes, sizeof(line.bytes)))
			errx(EXIT_FAILURE, "cannot read RAM at 0x%" PRIx64, address);
		line.address = address - offset;
	}
	return line.bytes + offset;
}

void memory_use_flash(const char *path)
{
	flash = open(path, O_RDONLY);
	if (flash < 0)
		err(EXIT_FAILURE, "%s", path);
}

bool memory_read(uint64_t address, void *data, size_t size)
{
	if (address % size)
		return false;
	if (address >= RAM) {
		memcpy(data, cached(address), size);
		return true;
	}
	if (address - FLASH_WINDOW >= FLASH_SIZE)
		return fetch(address, data, size);

	/* QEMU's window is not wired to its chip. Stopping makes it write the chip's file. */
	chip_stop();
	return pread(flash, data, size, (off_t)(address - FLASH_WINDOW)) == (ssize_t)size;
}

static bool set_select_mode(uint32_t mode)
{
	return store(SPI_SELECT_MODE, &mode, sizeof(mode));
}

bool memory_write(uint64_t address, const void *data, size_t size)
{
	uint32_t mode;

	if (address % size)
		return false;
	if (address >= RAM) {
		memcpy(cached(address), data, size);
		line.dirty = true;
		return true;
	}

	/* The controller should select the chip for each byte by itself, but QEMU's does not. */
	if (address == SPI_TX_DATA && fetch(SPI_SELECT_MODE, &mode, sizeof(mode)) &&
	    mode == SELECT_AUTO)
		return set_select_mode(SELECT_HOLD) && store(address, data, size) &&
		       set_select_mode(SELECT_AUTO);
	return store(address, data, size);
}
