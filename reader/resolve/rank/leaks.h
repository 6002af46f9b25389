/* Lets go of sends that the program never completes, which would otherwise fill the memory. Once many are
 * old, one pass over the trace lists the requests that are still used long after their start. */
#ifndef DUMPI_RESOLVE_LEAKS_H
#define DUMPI_RESOLVE_LEAKS_H

#include "resolve/rank/operation.h"

/* Start from {0}. */
typedef struct leak_watch {
    bool has_scanned, is_blind;
    dumpi_trace *twin; /* during the pass */
    table late_uses;   /* by id, the number of the last call that used it late */
    table shared_ids;  /* that stood for several requests at once */
} leak_watch;

struct rank_reader;

/* Adds the leaks to the current call's `completed`. */
void leaks_sweep(struct rank_reader *rank);
/* For an operation that is never completed. */
void leaks_judge(const struct rank_reader *rank, operation *op);

#endif
