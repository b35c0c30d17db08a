/* name_table.h: the table of names that `prepare` writes for the library. */
#ifndef IMAGE_NAME_TABLE
#define IMAGE_NAME_TABLE

#include "image/sites.h"

enum naming {
	NO_NAMES,
	FIRMWARE_NAMES, /* and those of the library that a module may link against */
	ALL_NAMES,
};

/* What cw_names_size must be. */
size_t name_table_size(const struct image *image, const struct sites *sites, enum naming naming);
void write_name_table(const struct image *image, const struct sites *sites, enum naming naming);

#endif
