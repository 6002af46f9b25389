/* Some launchers hand a rank only the variables that they are told to. */
#ifndef DUMPI_RUN_FORWARD_H
#define DUMPI_RUN_FORWARD_H

#include "lib/words.h"

/* Copies the command, changed so that its launcher hands LD_PRELOAD and every DUMPI_* variable to all hosts.
 * Call it once those are set; it may change the launcher's own variables. `tracer` is the library's entry in
 * LD_PRELOAD. */
words forward_environment(char *const *command, const char *tracer);

#endif
