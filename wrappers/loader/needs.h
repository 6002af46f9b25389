/* What a tracer itself uses of MPI. It names no MPI as its dependency, which could load another than the
 * program's. Its references are weak instead, and are bound here. */
#ifndef DUMPI_LOADER_NEEDS_H
#define DUMPI_LOADER_NEEDS_H

#include "entry/tracer.h"

/* The name of a symbol that the tracer cannot do without and that `mpi` lacks, or NULL. */
const char *needs_unmet(const tracer *of, const symbols *mpi);

/* False if the kernel refuses. */
bool needs_bind(const tracer *of, const symbols *mpi);

#endif
