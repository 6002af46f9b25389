/* Records who runs what, where, and with which settings. */
#ifndef DUMPI_JOB_DESCRIBE_H
#define DUMPI_JOB_DESCRIBE_H

#include "container/prologue.h"
#include "support/coverage.h"

/* Also fills in the host, user, start time, biases and mesh of `head`. */
void describe_process(prologue *head);
void describe_epoch(int64_t epoch_ns);

/* The generator defines this. */
extern const call_names wrapped_calls;

#endif
