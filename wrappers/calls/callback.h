/* Makes the MPI calls in the program's callbacks visible: they would otherwise look like MPI's own. */
#ifndef DUMPI_CALLS_CALLBACK_H
#define DUMPI_CALLS_CALLBACK_H

#include "support/basics.h"

/* A function to give MPI in place of `callback`. */
any_function *callback_wrap(any_function *callback, bool is_error_handler);

#endif
