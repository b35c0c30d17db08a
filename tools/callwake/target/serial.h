/* serial.h: a serial port or a pty, and the user's own terminal. */
#ifndef SERIAL_H
#define SERIAL_H

/* Raw and non-blocking. Dies with advice. */
int serial_open(const char *path, unsigned baud);

/* Passes every key on, until the tool exits. */
void keyboard_make_raw(void);

#endif
