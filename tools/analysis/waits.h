/* Who makes whom wait: lost time charged to its cause, the critical path, and the POP efficiencies.
 * All of it is about the time between MPI_Init and MPI_Finalize. Texts may quote the trace, so escape them.
 */
#ifndef DUMPI_ANALYSIS_WAITS_H
#define DUMPI_ANALYSIS_WAITS_H

#include "analysis/caveats.h"

typedef enum waits_kind {
    WAITS_LATE_SENDER,
    WAITS_LATE_RECEIVER,
    WAITS_LATE_ARRIVAL, /* at a collective */
    WAITS_LATE_UNLOCK,  /* of a window */
    WAITS_KINDS
} waits_kind;

/* A call that one rank made too late. */
typedef struct waits_cause {
    uint32_t rank;
    const dumpi_signature *signature;
    waits_kind kind;     /* the one that most of the time is of */
    int64_t wait_ns;     /* what it cost the others */
    int64_t indirect_ns; /* the part of that in which they waited for a rank that it had held up */
    uint64_t count;      /* of calls that waited */
    ranges victims;
    char *site;      /* the call site that cost most, or NULL */
    int64_t site_ns; /* what that one cost */
} waits_cause;

typedef struct waits_rank {
    uint32_t rank;
    int64_t compute_ns, mpi_ns;
    int64_t waited_ns; /* the part of `mpi_ns` in which it waited for others */
    int64_t caused_ns; /* what others waited for it */
    int64_t path_ns;   /* its part of the critical path */
} waits_rank;

/* What the critical path spends on one rank in one function, and in computing before it. */
typedef struct waits_step {
    uint32_t rank;
    const dumpi_signature *signature;
    int64_t compute_ns, mpi_ns;
} waits_step;

typedef struct waits {
    uint32_t size;  /* of the job */
    bool timed;     /* there are wall times; without them only `findings` and `limits` mean anything */
    int64_t run_ns; /* from the first return from MPI_Init to the last entry into MPI_Finalize */
    int64_t wait_ns, kind_ns[WAITS_KINDS]; /* over all ranks */
    ARRAY_OF(waits_cause) causes;          /* the costliest first */
    ARRAY_OF(waits_rank) ranks;            /* those that were read, rising */

    bool has_path;
    int64_t path_compute_ns, path_mpi_ns;
    ARRAY_OF(waits_step) path; /* the longest first */

    /* From 0 to 1: mean over longest computing time, longest over the run's time, and their product. */
    bool has_efficiency;
    double load_balance, communication_efficiency, parallel_efficiency;

    words findings; /* sentences, the weightiest first; never empty */
    caveats limits;
} waits;

/* As profile_compute(). It reads all ranks, since any may be a cause: the selection is of the calls that
 * wait.
 */
void waits_compute(waits *result, feed *from);
void waits_free(waits *result);

/* "late sender", "late receiver", "late arrival" or "late unlock". */
const char *waits_kind_text(waits_kind kind);

#endif
