/* The third pass of a plan: one rank's steps as plain calls. A message whose size does not fit in an int is
 * cut into fragments. Each call begins its gap after the one before it ended. */
#ifndef DUMPI_SIMULATE_FLATTEN_CALLS_H
#define DUMPI_SIMULATE_FLATTEN_CALLS_H

#include "pass/loop.h"
#include "simulate/flatten/plan.h"

typedef enum flat_call_kind {
    FLAT_INIT,
    FLAT_FINALIZE,
    FLAT_SEND,
    FLAT_RECV,
    FLAT_ISEND,
    FLAT_IRECV,
    FLAT_WAIT, /* for one or more requests */
    FLAT_COLLECTIVE
} flat_call_kind;

typedef struct flat_message {
    bool outward;
    int32_t peer, tag, bytes;
    int32_t request; /* unique in its rank, from 2 */
} flat_message;

typedef struct flat_call {
    flat_call_kind kind;
    step_span spans[CLOCK_COUNT];
    const flat_message *messages; /* one, or those that a wait is for */
    size_t message_count;

    /* Only of a collective: */
    dumpi_pattern pattern;
    int32_t root;
    int64_t bytes;                   /* the size of a rank's block, or of the vector to reduce */
    const int64_t *outward, *inward; /* by rank; NULL unless the call has a size for each */
} flat_call;

typedef void (*flat_call_handler)(void *context, const flat_call *call);

/* Consumes the rank's log. Threads may do that for different ranks at once. `piece` may be NULL. */
void calls_emit(plan *flat, uint32_t rank, flat_call_handler handler, void *context, loop_piece *piece);

#endif
