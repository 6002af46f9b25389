/* Gives each MPI library of the process a tracer. */
#ifndef DUMPI_LOADER_ATTACH_H
#define DUMPI_LOADER_ATTACH_H

#include "support/symbols.h"

/* Does nothing if `mpi` has a tracer. If none fits, it prints one warning. redirect.h explains `with_tools`.
 */
void attach_to_mpi(const symbols *mpi, bool with_tools);

/* For a Fortran library that may have come after its MPI. */
void attach_to_binding(const symbols *binding);

/* The module at `address` is about to run its constructors. */
void attach_notice_start_of(uintptr_t address);

#endif
