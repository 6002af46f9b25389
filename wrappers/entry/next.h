#ifndef DUMPI_ENTRY_NEXT_H
#define DUMPI_ENTRY_NEXT_H

#include "support/basics.h"

/* Finds the function that the tracer's own of this name hides, and keeps it in `*known`. If there is none, it
 * ends the process as the dynamic linker would have. */
COLD any_function *next_resolve(any_function *_Atomic *known, const char *name);

#endif
