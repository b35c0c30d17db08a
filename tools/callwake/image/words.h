/* words.h: tables of addresses in an image, which a loader may have to relocate. */
#ifndef IMAGE_WORDS
#define IMAGE_WORDS

#include "image/image.h"

bool image_is_relocatable(const struct image *image);

/* Copies words as a loader would leave them, at the addresses that the image was linked for. */
void image_words(const struct image *image, uint64_t *words, uint64_t address, size_t count);

/* Moves word i of a table to the index places[i], together with its relocation. */
void image_permute_words(const struct image *image, uint64_t address, const size_t *places,
			 size_t count);

#endif
