/* The tracer's life in a process: its start at the first call, forks, and the exit. */
#ifndef DUMPI_RECORDER_PROCESS_H
#define DUMPI_RECORDER_PROCESS_H

#include "recorder/tracker.h"

/* Does nothing after the first time. Until then the tracer touches nothing, so that it can be preloaded into
 * shells and launchers. */
void process_start(const handle_tracker *handles);

/* Before anything is stored, in case this is a child that was forked behind the C library's back. */
void process_notice_fork(void);

/* Finishes the trace because the process is about to end. `ending` is NULL to keep an earlier one. */
void process_end(const char *ending);

#endif
