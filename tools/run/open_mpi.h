/* Open MPI's launcher, which hands no variable to other hosts unasked. */
#ifndef DUMPI_RUN_OPEN_MPI_H
#define DUMPI_RUN_OPEN_MPI_H

#include "lib/words.h"

/* Makes the launcher at that position forward the variables `names`. False if it is not Open MPI's. */
bool open_mpi_forward(words *command, size_t launcher, const words *names, const char *tracer);

#endif
