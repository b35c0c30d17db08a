/* status.h: prints the library's state, in the words that commands take. */
#ifndef CW_CONSOLE_STATUS_H
#define CW_CONSOLE_STATUS_H

#include <callwake.h>

const char *cw_recorder_name(enum cw_recorder recorder);
int cw_print_status(void);
void cw_print_findings(void); /* under the command lock */
int cw_print_patch_status(void);

extern const char *const cw_protocol_names[];
extern const char *const cw_arming_names[];
extern const char *const cw_keep_names[];

#endif
