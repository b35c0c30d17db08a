/* subjects.h: one empty function, compiled three ways. */
#ifndef SUBJECTS_H
#define SUBJECTS_H

#include <stddef.h>

void bare_subject(void);
void traced_subject(void);
double float_subject(double value);
void instrumented_subject(void);

size_t stamps_stored(void);

#endif
