/* validate.h: checks memory that a reset or a wild store may have changed. */
#ifndef CW_RECORD_VALIDATE_H
#define CW_RECORD_VALIDATE_H

#include "base/header.h"

bool cw_header_is_valid(const struct cw_header *header);
bool cw_ring_is_valid(const struct cw_ring *ring);
bool cw_ring_is_inside(const struct cw_ring *ring, const struct cw_header *header);
bool cw_names_are_valid(const struct cw_names *names, size_t size);
bool cw_record_is_valid(const struct cw_header *header, const struct cw_ring *ring,
			uint64_t number);

#endif
