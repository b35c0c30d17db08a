/* gdb.h: reads a target's memory through a GDB server. Every failure is fatal. */
#ifndef GDB_H
#define GDB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gdb;

/* HOST:PORT, :PORT or a socket's path. Halts the target; with `resume`, only until the end. */
struct gdb *gdb_connect(const char *server, bool resume);
/* False if it is refused. */
bool gdb_read(struct gdb *gdb, uint64_t address, void *to, size_t size);
bool gdb_read_physical(struct gdb *gdb, uint64_t address, void *to, size_t size); /* QEMU only */

/* Reads go through the page tables of the CPU that was chosen last. */
char **gdb_list_cpus(struct gdb *gdb);
bool gdb_choose_cpu(struct gdb *gdb, const char *id);

void gdb_close(struct gdb *gdb);

#endif
