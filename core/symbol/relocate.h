/* relocate.h: follows an image that has moved. */
#ifndef CW_SYMBOL_RELOCATE_H
#define CW_SYMBOL_RELOCATE_H

#include <callwake/port.h>

int cw_follow_move(const struct cw_port *port); /* with interrupts masked */
int cw_follow_move_unasked(void); /* does nothing unless the port is sure to have moved too */

#endif
