/* Under a launcher, `dumpi run` becomes the rank, so that its process id, signals and status are the
 * program's own. A detached process tidies up after it. */
#ifndef DUMPI_RUN_WATCHER_H
#define DUMPI_RUN_WATCHER_H

#include "run/notes.h"
#include "run/preload.h"

/* Starts the process that waits for this one to end, removes the temporary files and recovers the trace. */
void watcher_start(notes *heard, preload *tracer, char *const *command, bool explains);

#endif
