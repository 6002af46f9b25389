/* What depends on how the tracer got into the program: as a shared library, or linked into it. entry/ defines
 * these once for each. */
#ifndef DUMPI_SUPPORT_LINKAGE_H
#define DUMPI_SUPPORT_LINKAGE_H

#include "support/basics.h"

/* Ends the process with a clear message if it has loaded another MPI than the tracer's. */
void linkage_check(void);

/* An address inside the MPI library. */
uintptr_t linkage_mpi_address(void);

/* The function of that name that the tracer's own hides, or one that does nothing. */
any_function *linkage_next_hook(const char *name);

#endif
