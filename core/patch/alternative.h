/* alternative.h: the table that <callwake/alternative.h> makes. */
#ifndef CW_PATCH_ALTERNATIVE_H
#define CW_PATCH_ALTERNATIVE_H

#include "patch/text.h"

void cw_alternatives_list(cw_code_visitor *visit, void *context);

#endif
