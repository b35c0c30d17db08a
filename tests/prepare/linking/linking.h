/* linking.h: the globals of the image. */
#ifndef LINKING_H
#define LINKING_H

extern volatile int apply;
int replace(void);
int twin(void);
int call_twin(void);

/* The image hides these two. */
extern volatile int hidden_variable;
int hidden_function(void);

#endif
