/* send.c: a module as text, to be typed into the firmware's console. */
#include <stdio.h>

#include <callwake/format.h>

#include "base/message.h"
#include "base/options.h"
#include "image/image.h"
#include "target/verbs.h"

#define BYTES_PER_LINE 38

int verb_send(int argc, char **argv)
{
	static const struct option no_options[] = { { 0 } };
	struct image module;

	next_option(argc, argv, "", no_options);
	image_open(&module, operands(argc, argv, 1)[0]);
	if (!image_section(&module, ".module").size)
		die("%s is no module; build one with `make module`", module.path);

	fputs("insmod", stdout);
	for (size_t i = 0; i < module.file.size; i++)
		printf("%s%02x", i % BYTES_PER_LINE ? "" : "\n", module.file.data[i]);
	printf("\n.%08x\n", cw_crc32(module.file.data, module.file.size));
	return STATUS_OK;
}
