/* Parallel work whose pieces may say things, write to one output, and fail. What is said and written is as if
 * they ran one after the other, and stopped at the first failure. */
#ifndef DUMPI_PASS_ORDERED_H
#define DUMPI_PASS_ORDERED_H

#include "pass/parallel.h"

typedef struct ordered_piece {
    size_t index;
    parallel_turn *turn; /* during `work` */
    output out;          /* if the plan has one */
    void *result;        /* `result_size` bytes, zeroed at first */
} ordered_piece;

typedef struct ordered_plan {
    tour *in; /* NULL if no piece calls parallel_fail() */
    size_t count;
    void *context;
    size_t result_size;
    output *out; /* or NULL; a failed write stops the work, and is the caller's to report */
    /* A directory for output that has to wait for its turn, so that long pieces need not wait with it; or
     * NULL. */
    const char *overflow;

    /* On any thread. This and `gather` say why if they return false. */
    bool (*work)(void *context, ordered_piece *piece);
    /* On the caller's thread, by rising index, after the piece's messages; or NULL. It must not write to
     * `out`. */
    bool (*gather)(void *context, void *result);
    /* After that, and also for a piece that is not gathered because of a failure; or NULL. */
    void (*release)(void *result);
} ordered_plan;

/* Returns whether all pieces succeeded. */
bool ordered_run(const ordered_plan *plan);

#endif
