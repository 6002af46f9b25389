/* The third pass of a plan: one rank's steps as plain calls. A message whose size does not fit in an int is
 * cut into pieces. Each call begins its gap after the one before it ended. */
#ifndef DUMPI_FLAT_SCRIPT_H
#define DUMPI_FLAT_SCRIPT_H

#include "flat/plan.h"

typedef enum cue_kind {
    CUE_INIT,
    CUE_FINALIZE,
    CUE_SEND,
    CUE_RECV,
    CUE_ISEND,
    CUE_IRECV,
    CUE_WAIT, /* for one or more requests */
    CUE_COLLECTIVE
} cue_kind;

typedef struct cue_message {
    bool outward;
    int32_t peer, tag, bytes;
    int32_t request; /* unique in its rank, from 2 */
} cue_message;

typedef struct cue {
    cue_kind kind;
    step_span spans[CLOCK_COUNT];
    const cue_message *messages; /* one, or those that a wait is for */
    size_t message_count;

    /* Of a collective: */
    dumpi_pattern pattern;
    int32_t root;
    int64_t bytes;                   /* the size of a rank's block, or of the vector to reduce */
    const int64_t *outward, *inward; /* by rank; NULL unless the call has a size for each */
} cue;

typedef void (*cue_handler)(void *context, const cue *call);

/* Uses up the rank's tape. */
void script_play(plan *flat, uint32_t rank, cue_handler handler, void *context);

#endif
