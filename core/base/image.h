/* image.h: what the linker laid out. */
#ifndef CW_BASE_IMAGE_H
#define CW_BASE_IMAGE_H

#include <callwake/format.h>

struct cw_image {
	const char *text_start;
	const char *text_end;
	uintptr_t *sites_start;
	uintptr_t *sites_end;
	uintptr_t *jumps_start;
	uintptr_t *jumps_end;
	const struct cw_names *names;
	const char *startup_commands;
	const uint32_t *build_id_start;
	const uint32_t *build_id_end;
};

extern const struct cw_image cw_image;

#endif
