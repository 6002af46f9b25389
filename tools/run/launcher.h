/* Tells launchers and batch systems by their commands and variables. */
#ifndef DUMPI_RUN_LAUNCHER_H
#define DUMPI_RUN_LAUNCHER_H

#include <stdbool.h>

/* The position of the launcher in a command, past wrappers such as `timeout 60`; -1 if it has none. A command
 * that submits a batch job counts as one. */
int launcher_position(char *const *command);

/* Whether it is left to a script to start the ranks, as far as the command shows. */
bool launcher_is_in_script(char *const *command);

/* Whether the command only submits the job, and returns before it has run. */
bool launcher_returns_early(char *const *command);

/* This process's rank, if a launcher has started it as one; otherwise -1. */
long launcher_own_rank(void);

#endif
