/* What one rank's trace lacks, judged by its counts of calls and its state, without reading the calls. */
#ifndef DUMPI_RESOLVE_LOSSES_H
#define DUMPI_RESOLVE_LOSSES_H

#include "rules/call_meaning.h"
#include <dumpi/resolve.h>

typedef struct losses {
    /* Why calls of each sort may be missing, as sets of dumpi_doubt: */
    uint32_t messages[2]; /* by direction */
    uint32_t collectives, completions, epochs;
    uint32_t all;
    uint32_t guesses;                /* doubts that are none about matches */
    uint64_t unseen_polls;           /* that a filter has left out */
    int64_t highest_guessed_request; /* the tracer had to guess among those up to this id */
    bool hides_probes;               /* also those that found a message */
    bool may_cancel, may_use_groups, may_use_neighbours;
} losses;

/* Which labels any rank of the run has a record of. */
typedef struct label_set {
    uint64_t bits[DUMPI_LABEL_LIMIT / 64];
} label_set;

void losses_note_held(const dumpi_trace *trace, label_set *held);

/* A collective call that is missing from every rank's trace does not disturb the matching of the others. */
losses losses_of(const dumpi_trace *trace, const call_meaning *meanings, const label_set *held);

#endif
