/* Communicators, windows and files in sentences. */
#ifndef DUMPI_PRINT_SCOPE_H
#define DUMPI_PRINT_SCOPE_H

#include "basics/output.h"
#include <dumpi/resolve.h>

/* An operation's scope as its rank knows it: by its name, or else by the id that `dumpi dump` shows. */
void scope_print(output *out, const dumpi_operation *op);

#endif
