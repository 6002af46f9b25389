/* The tracers that are installed beside the loader, in dumpi/NAME/. */
#ifndef DUMPI_LOADER_INSTALLATION_H
#define DUMPI_LOADER_INSTALLATION_H

#include "base/buffer.h"
#include "entry/tracer.h"

/* Before the program can change its directory. */
void installation_locate(void);
/* The loader's directory. */
const char *installation_directory(void);

/* The path of the tracer that fits `mpi` best, for the caller to free. If there is none, it returns NULL and
 * may put a reason into `obstacle`. */
char *installation_choose(const symbols *mpi, buffer *obstacle);

/* Loads a tracer for good. With `as_copy` it gets state of its own, although the file is loaded already. */
const tracer *installation_load(const char *path, bool as_copy, buffer *obstacle);

/* For a program that was linked to a libdumpi.so which brought its MPI along, and so names none itself: loads
 * the MPI that the likeliest tracer was built for. */
void installation_supply_mpi(void);

#endif
