/* Finds the call of another rank that an operation had to wait for. */
#ifndef DUMPI_ANALYSIS_WAITS_LATE_PEER_H
#define DUMPI_ANALYSIS_WAITS_LATE_PEER_H

#include "analysis/waits/waits_pass.h"

typedef struct late_peer {
    const dumpi_operation *op; /* the other rank's; NULL if there is none */
    waits_kind kind;
    int64_t ns; /* when that was posted */
} late_peer;

/* Of an operation that was completed at `end_ns`, in a call or in polls that began at `begin_ns`. */
late_peer late_peer_of(waits_pass *run, const dumpi_operation *op, int64_t begin_ns, int64_t end_ns);

/* Whether no rank of the run could have left this collective before all had entered it. */
bool late_peer_joins_all(const waits_pass *run, const dumpi_operation *op);

/* To be told of each collective operation as it is posted, and as its collective ends. */
void late_peer_note_posted(waits_pass *run, const dumpi_operation *op);
void late_peer_note_ended(waits_pass *run, const dumpi_operation *op);

#endif
