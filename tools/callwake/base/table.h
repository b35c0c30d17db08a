/* table.h: numbers keys from 0, in the order in which they first come. */
#ifndef TABLE_H
#define TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct key {
	uint64_t number;
	const char *text; /* may be NULL; the table keeps a copy */
};

/* Zeroed, it is empty. */
struct table {
	struct key *keys;
	size_t count;
	uint32_t *places; /* each an index plus 1, or 0 */
	size_t place_count;
};

/* A new key gets the old count. */
size_t table_index(struct table *table, uint64_t number, const char *text);
bool table_has(const struct table *table, uint64_t number, const char *text);
void table_free(struct table *table);

#endif
