/* What `dumpi run` knows about MPI launchers. */
#ifndef DUMPI_LAUNCH_LAUNCHER_H
#define DUMPI_LAUNCH_LAUNCHER_H

#include "basics/words.h"

/* The position of the launcher in a command, past wrappers such as `timeout 60`; -1 if it has none. */
int launcher_position(char *const *command);

/* Copies the command, changed so that its launcher hands LD_PRELOAD and every DUMPI_* variable to all hosts.
 * Call it once those are set; it may set one more. `tracer` is the library's entry in LD_PRELOAD. */
words launcher_forward_environment(char *const *command, const char *tracer);

#endif
