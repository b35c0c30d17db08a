/* files.h: reads whole files, and replaces them in one step. */
#ifndef BASE_FILES
#define BASE_FILES

#include <stdint.h>
#include <stdio.h>

struct bytes {
	uint8_t *data;
	size_t size;
};

/* "-" is standard input. A NUL follows the data. */
struct bytes read_file(const char *path);

/* For a large file. The data is read-only, has no NUL after it, and is never freed. */
struct bytes map_file(const char *path);

/* One at a time. The file is replaced in one step, so that a failure leaves it as it was. */
FILE *output_open(const char *path);
void output_close(FILE *file);
void write_file(const char *path, const void *data, size_t size);
void refuse_to_overwrite(const char *output, const char *input);

#endif
