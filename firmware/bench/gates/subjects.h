/* subjects.h: empty functions that differ only in how they can be traced. */
#ifndef SUBJECTS_H
#define SUBJECTS_H

#define WITHOUT_SITE __attribute__((patchable_function_entry(0, 0)))

void instrumented_subject(void);

#endif
