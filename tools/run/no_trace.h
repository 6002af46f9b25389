/* Says why a job left no trace. */
#ifndef DUMPI_RUN_NO_TRACE_H
#define DUMPI_RUN_NO_TRACE_H

#include "run/notes.h"

void no_trace_explain(const notes *heard, char *const *command, int wait_status);
/* For a job that has been submitted, and has yet to run. */
void no_trace_explain_submission(char *const *command);

#endif
