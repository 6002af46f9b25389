/* Hashes of operations, whose sums tell whether ranks agree. */
#ifndef DUMPI_RESOLVE_DIGEST_H
#define DUMPI_RESOLVE_DIGEST_H

#include "resolve/rank/operation.h"

/* A hash of all that a member of a collective sends, less one of all that it expects. It has shares. */
uint64_t digest_balance(const operation *op);

#endif
