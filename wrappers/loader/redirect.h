/* Makes a library's symbols lead to a tracer, and so each reference that is bound to them already. The tracer
 * is then seen exactly where the library is, under exactly its names, and through its own dlopen() handle
 * too. */
#ifndef DUMPI_LOADER_REDIRECT_H
#define DUMPI_LOADER_REDIRECT_H

#include "entry/tracer.h"

typedef struct redirection {
    const tracer *tracer;
    symbols mpi; /* which may have been unloaded */
    bool has_tools, has_failed;
} redirection;

/* For the MPI and its Fortran libraries. With `with_tools`, the modules that were loaded behind the loader
 * count as PMPI tools, and the tracer goes in front of them too. False if the kernel refuses. */
bool redirect_mpi(redirection *to, bool with_tools);
/* For a Fortran library that came later. It does nothing if that belongs to another MPI. */
void redirect_binding(redirection *to, const symbols *binding);

bool redirect_has_changed(const symbols *in);

/* Whether a tool is loaded that names no MPI of its own. It would not find one that a plugin has loaded for
 * itself. */
bool redirect_finds_tool_without_mpi(redirection *to);

#endif
