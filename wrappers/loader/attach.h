/* Puts a tracer in front of an MPI library. Each of the library's symbols is made to lead to the tracer, and
 * so is each reference that is bound to it already. The tracer is therefore seen exactly where the library
 * is, under exactly its names, and through its own dlopen() handle too. */
#ifndef DUMPI_LOADER_ATTACH_H
#define DUMPI_LOADER_ATTACH_H

#include "support/symbols.h"

/* Does nothing if `mpi` has a tracer. If none fits, it says so once. With `with_tools`, the modules that were
 * loaded behind the loader count as PMPI tools, and the tracer goes in front of them too. */
void attach_to_mpi(const symbols *mpi, bool with_tools);

/* For a Fortran library that may have come after its MPI. */
void attach_to_binding(const symbols *binding);

/* The module at `address` is about to run its constructors. */
void attach_notice_start_of(uintptr_t address);

#endif
