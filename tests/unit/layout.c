/* layout.c: compares the host tool's table for a word size with real_layout.c's, on standard input.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/header.h"
#include "capture/layout.h"

int main(int argc, char **argv)
{
	const struct layout *layout = layout_for(strtoul(argv[argc - 1], NULL, 10));
	int wrong = layout->version != CW_LAYOUT_VERSION;
	struct extent real[FIELDS];

	if (fread(real, sizeof(real), 1, stdin) != 1)
		return EXIT_FAILURE;
	for (enum field field = 0; field < FIELDS; field++) {
		struct extent known = layout->fields[field];

		if (known.offset == real[field].offset && known.width == real[field].width)
			continue;
		printf("field %u has %u bytes at %u, and the table says %u at %u\n", field,
		       real[field].width, real[field].offset, known.width, known.offset);
		wrong = 1;
	}
	return wrong;
}
