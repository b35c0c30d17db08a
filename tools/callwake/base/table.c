/* table.c: see table.h. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/table.h"

static uint32_t *place_of(const struct table *table, struct key key)
{
	uint64_t hash = key.number;

	for (const char *next = key.text; next && *next; next++)
		hash = (hash ^ (uint8_t)*next) * 0x100000001b3;
	hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;

	for (;; hash++) {
		uint32_t *place = &table->places[hash & (table->place_count - 1)];
		const struct key *there = *place ? &table->keys[*place - 1] : NULL;

		if (!there || (there->number == key.number &&
			       (!key.text || !there->text ? key.text == there->text
							  : !strcmp(key.text, there->text))))
			return place;
	}
}

static void grow(struct table *table)
{
	free(table->places);
	table->place_count = table->place_count ? 2 * table->place_count : 64;
	table->places = allocate(table->place_count, sizeof(*table->places));
	for (size_t i = 0; i < table->count; i++)
		*place_of(table, table->keys[i]) = (uint32_t)i + 1;
}

size_t table_index(struct table *table, uint64_t number, const char *text)
{
	uint32_t *place;

	if (2 * table->count >= table->place_count)
		grow(table);
	place = place_of(table, (struct key){ number, text });
	if (!*place) {
		*APPEND(table->keys, table->count) =
			(struct key){ number, text ? copy_text(text, strlen(text)) : NULL };
		*place = (uint32_t)table->count;
	}
	return *place - 1;
}

bool table_has(const struct table *table, uint64_t number, const char *text)
{
	return table->count && *place_of(table, (struct key){ number, text });
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free((char *)table->keys[i].text);
	free(table->keys);
	free(table->places);
}
