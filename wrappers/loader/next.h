/* The functions that the loader's own of the same name hide. */
#ifndef DUMPI_LOADER_NEXT_H
#define DUMPI_LOADER_NEXT_H

#include "support/basics.h"

/* For a function that has `static any_function *_Atomic next_NAME`. */
#define NEXT(name) (PEEK(next_##name) ? PEEK(next_##name) : next_resolve(&next_##name, #name))

COLD any_function *next_resolve(any_function *_Atomic *known, const char *name);

/* Returns `found`. If that is NULL, it ends the process as the dynamic linker would have. */
any_function *next_insist(void *found, const char *name);

#endif
