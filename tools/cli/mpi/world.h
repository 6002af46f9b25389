/* MPI_COMM_WORLD as a team for tasks. This is all of the tools that uses MPI. */
#ifndef DUMPI_CLI_MPI_WORLD_H
#define DUMPI_CLI_MPI_WORLD_H

#include "pass/team.h"

/* Starts MPI and joins its processes. The leader's exit then dismisses the workers. An exit at which the
 * others cannot be told aborts the job, so that none is left waiting. */
void world_join(void);

/* For a worker that has been dismissed. */
void world_leave(void);

#endif
