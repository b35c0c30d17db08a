/* files.c: reads whole files, and replaces them in one step. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/message.h"

/*
 * The file that is being replaced. A signal handler removes the temporary one, so this is static.
 * g_file_set_contents() would need a whole export in memory, and a signal leaves its file behind.
 */
static struct {
	const char *path;
	char *target;		  /* the path without symbolic links, if the file exists */
	char *volatile temporary; /* NULL when writing straight to a device or a pipe */
} output;

static FILE *take_stdin(void)
{
	static bool is_taken;

	if (is_taken)
		die("only one input can be `-`, standard input; name a file for the other");
	is_taken = true;
	return stdin;
}

struct bytes read_file(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rb") : take_stdin();
	struct bytes bytes = { 0 };
	struct stat status;
	size_t capacity = 0;

	if (!file || fstat(fileno(file), &status))
		die("cannot open %s: %s", path, strerror(errno));
	do {
		capacity = (capacity ? 2 * capacity : (size_t)status.st_size) + BUFSIZ;
		bytes.data = g_realloc(bytes.data, capacity + 1);
		bytes.size += fread(bytes.data + bytes.size, 1, capacity - bytes.size, file);
	} while (!feof(file) && !ferror(file));

	if (ferror(file))
		die("cannot read %s: %s", path, strerror(errno));
	fclose(file);
	bytes.data[bytes.size] = '\0';
	return bytes;
}

struct bytes map_file(const char *path)
{
	GMappedFile *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) && strcmp(path, "-") != 0
				    ? g_mapped_file_new(path, FALSE, NULL)
				    : NULL;

	/* A pipe cannot be mapped. For any other failure, read_file() names the cause. */
	if (!file || !g_mapped_file_get_length(file))
		return read_file(path);
	return (struct bytes){ (uint8_t *)g_mapped_file_get_contents(file),
			       g_mapped_file_get_length(file) };
}

static void discard_output(void)
{
	if (output.temporary)
		unlink(output.temporary);
}

static FILE *open_temporary(const struct stat *existing)
{
	char *name = g_strdup_printf("%s.XXXXXX", output.target ?: output.path);
	int descriptor = g_mkstemp_full(name, O_WRONLY, existing ? 0600 : 0666);

	if (descriptor < 0)
		die("cannot write %s: %s", output.path, strerror(errno));
	output.temporary = name;
	on_stop(discard_output);
	signal(SIGXFSZ, SIG_IGN);
	if (existing && fchmod(descriptor, existing->st_mode))
		return NULL;
	return fdopen(descriptor, "wb");
}

/* A stream of its own, which can be closed like any other. */
static FILE *open_stdout(void)
{
	int descriptor = dup(STDOUT_FILENO);

	return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

FILE *output_open(const char *path)
{
	struct stat existing;
	bool exists = !stat(path, &existing);
	FILE *file;

	output.path = path;
	output.target = exists ? realpath(path, NULL) : NULL;
	if (!strcmp(path, "-"))
		file = open_stdout();
	else if (exists && !S_ISREG(existing.st_mode)) /* renaming would replace a device or pipe */
		file = fopen(path, "wb");
	else
		file = open_temporary(exists ? &existing : NULL);
	if (!file)
		die("cannot write %s: %s", path, strerror(errno));
	return file;
}

void output_close(FILE *file)
{
	char *temporary = output.temporary;

	if (fflush(file) || ferror(file) || fclose(file) ||
	    (temporary && rename(temporary, output.target ?: output.path)))
		die("cannot write %s: %s", output.path, strerror(errno));
	output.temporary = NULL;
	g_free(temporary);
	free(output.target);
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = output_open(path);

	fwrite(data, 1, size, file);
	output_close(file);
}

void refuse_to_overwrite(const char *output_path, const char *input)
{
	struct stat a;
	struct stat b;

	if (!stat(output_path, &a) && !stat(input, &b) && S_ISREG(a.st_mode) &&
	    a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		die("%s is an input; name another file for the output", output_path);
}
