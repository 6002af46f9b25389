#ifndef DUMPI_LOADER_ADVICE_H
#define DUMPI_LOADER_ADVICE_H

#include "support/symbols.h"

/* A sentence with the command that adds a tracer for `mpi` to this installation. The caller frees it. NULL
 * without memory. */
char *advice_for(const symbols *mpi);

#endif
