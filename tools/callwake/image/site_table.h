/* site_table.h: what `prepare` writes about sites, in their table and in the text. */
#ifndef IMAGE_SITE_TABLE
#define IMAGE_SITE_TABLE

#include "image/sites.h"

/* What cw_sites_size must be. */
size_t site_table_size(const struct sites *sites);
void write_site_table(const struct image *image, const struct sites *sites);

/* Marks the unsafe sites in the text, where the mark outlasts the debug information. */
void withdraw_sites(const struct image *image, const struct sites *sites);
void arm_sites(const struct image *image, const struct sites *sites);

/* Landing pads may be enforced, and a return address is none, so nothing may jump there. */
void fit_returns_to_landing_pads(const struct image *image, const struct sites *sites);

#endif
