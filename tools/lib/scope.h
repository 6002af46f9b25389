/* Communicators, windows and files in sentences. */
#ifndef DUMPI_LIB_SCOPE_H
#define DUMPI_LIB_SCOPE_H

#include "lib/output.h"
#include <dumpi/resolve.h>

/* An operation's scope by the name that its rank gave it, or else by its id in the run. */
void scope_print(output *out, const dumpi_operation *op);
/* "MPI_COMM_WORLD", or "comm 3 rows (MPI_Comm_split, 4 ranks)". The caller frees it. */
char *scope_text(const dumpi_scope *scope);

/* A number below 2^29 for the scope of an operation. Repeats that are alive at once almost surely differ. */
static inline uint32_t scope_number(const dumpi_operation *op) {
    enum { BITS = 28 };
    return op->instance ? 1U << BITS | (uint32_t)(op->instance >> (64 - BITS)) : op->scope->id;
}

#endif
