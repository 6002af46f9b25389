/* The few things that the recorder asks of objects/, which is built on it and defines them. */
#ifndef DUMPI_RECORDER_OBJECT_HOOKS_H
#define DUMPI_RECORDER_OBJECT_HOOKS_H

#include "recorder/thread.h"

struct buffer;

void object_register_predefined(void);
void object_after_fork(void);

/* Defines the unsettled objects that the call was given, if its success has shown them to be real. */
void object_settle_adopted(recording *self, bool succeeded);
/* After the commit of a call that frees an object. */
void object_release(recording *self);

/* Appends a definition of each object and request that is alive. */
void checkpoint_collect(struct buffer *out);

#endif
