/* The loader defines MPI's functions for two reasons only. A linker drops a library that defines nothing
 * which the program uses. And a program that was linked to sst-dumpi may name no other library that defines
 * them, so it could not start. A program must never take these for MPI's own, so they are withdrawn before
 * its code runs. */
#ifndef DUMPI_LOADER_PLACEHOLDERS_H
#define DUMPI_LOADER_PLACEHOLDERS_H

#include "support/basics.h"

/* Binds every reference to a placeholder as if there were none. */
void placeholders_withdraw(void);

/* What the name stands for without them, or 0. */
uintptr_t placeholders_resolve(const char *name);

#endif
