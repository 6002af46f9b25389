/* Communicators, windows and files in sentences. */
#ifndef DUMPI_LIB_SCOPE_H
#define DUMPI_LIB_SCOPE_H

#include "lib/output.h"
#include <dumpi/resolve.h>

/* An operation's scope by the name that its rank gave it, or else by its id in the run. */
void scope_print(output *out, const dumpi_operation *op);

#endif
