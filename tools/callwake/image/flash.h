/* flash.h: what `callwake prepare` does only for a microcontroller. */
#ifndef IMAGE_FLASH_H
#define IMAGE_FLASH_H

#include "image/image.h"

/* Sees to it that cw_close_gates() runs before any gated function, or dies. */
void close_gates_at_reset(const struct image *image);

/* Gives the image its build id, unless it has one. Call it before anything else is written. */
void write_image_id(const struct image *image);

#endif
