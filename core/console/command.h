/* command.h: the table of commands, and those that have a file of their own. */
#ifndef CW_CONSOLE_COMMAND_H
#define CW_CONSOLE_COMMAND_H

#include "format/span.h"

const char *cw_command_name(size_t index); /* NULL past the last */
const char *cw_command_keywords(struct cw_span name, bool *takes_functions); /* between blanks */

int cw_run_list(struct cw_span arguments);
int cw_run_function(struct cw_span arguments);
int cw_run_graph(struct cw_span arguments);
int cw_run_profile(struct cw_span arguments);
int cw_run_trigger(struct cw_span arguments);
int cw_run_probe(struct cw_span arguments);
int cw_run_patch(struct cw_span arguments);
int cw_run_redirect(struct cw_span arguments);
int cw_run_fail(struct cw_span arguments);
int cw_run_restore(struct cw_span arguments);

#endif
