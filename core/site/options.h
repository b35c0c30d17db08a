/* options.h: the patcher's settings, under the command lock. */
#ifndef CW_SITE_OPTIONS_H
#define CW_SITE_OPTIONS_H

#include <callwake/port.h>

int cw_patch_options_check(const struct cw_port *port, const struct cw_patch_options *options);
int cw_patch_options_set(const struct cw_patch_options *options);
int cw_text_log_restart(void *memory, size_t size);
int cw_text_log_end(void);

#endif
