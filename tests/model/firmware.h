/* firmware.h: a heap, and a console that checks the dumps that it is given. */
#ifndef FIRMWARE_H
#define FIRMWARE_H

#include "model.h"

/* Adds them to the port. */
void firmware_start(void);

/* Each call gets a caller of its own, by which the console knows its record. */
void numbered_call(void);
unsigned calls_made(void);

/* In the last dump or stream. */
unsigned calls_sent(void);
unsigned most_calls_in_a_line(void);

void crash(void);

#endif
