/* What depends on how the tracer got into the program: through the loader, or linked into it. A tracer has
 * either linkage_shared.c or linkage_static.c. */
#ifndef DUMPI_SUPPORT_LINKAGE_H
#define DUMPI_SUPPORT_LINKAGE_H

#include "support/symbols.h"

/* The program has begun to use this tracer. */
void linkage_start(void);

/* An address inside the MPI library. */
uintptr_t linkage_mpi_address(void);

/* Whether the module is dumpi's and holds none of the program. */
bool linkage_is_own(const module *asked);

/* A sentence on how to get a tracer for exactly this MPI. The caller frees it. NULL without memory. */
char *linkage_advice(const symbols *mpi);

#endif
