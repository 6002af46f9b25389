/* Who makes whom wait: lost time attributed to its cause, the critical path, and the POP efficiencies.
 * All of it is about the time between MPI_Init and MPI_Finalize. Texts may quote the trace, so escape them.
 */
#ifndef DUMPI_ANALYSIS_WAITS_WAITS_H
#define DUMPI_ANALYSIS_WAITS_WAITS_H

#include "analysis/code/naming.h"
#include "analysis/cpu_use.h"
#include "analysis/efficiency.h"
#include "analysis/findings.h"
#include "analysis/print.h"
#include "analysis/roles.h"

typedef enum waits_kind {
    WAITS_LATE_SENDER,
    WAITS_LATE_RECEIVER,
    WAITS_LATE_ARRIVAL, /* at a collective */
    WAITS_LATE_UNLOCK,  /* of a window */
    WAITS_KINDS
} waits_kind;

/* The stretch of the late rank that explains most of a cause. */
typedef struct cause_stretch {
    uint32_t position; /* from 1; 0 if none explains any */
    bool is_call;      /* the time was in its call, and not before */
    int64_t ns;
} cause_stretch;

/* A call that one rank made too late. */
typedef struct waits_cause {
    uint32_t rank;
    const dumpi_signature *signature;
    waits_kind kind;     /* the one that most of the time is of */
    int64_t wait_ns;     /* what it cost the others */
    int64_t indirect_ns; /* the part of that in which they waited for a rank that it had delayed */
    int64_t doubtful_ns; /* the part of it between polls, in gaps that may be work */
    uint64_t count;      /* of calls that waited */
    ranges delayed_ranks;
    char *site;           /* the call site that cost most, or NULL */
    int64_t site_ns;      /* what that one cost */
    moment worst;         /* the longest wait for it, with the rank that waited */
    int64_t explained_ns; /* the part of `wait_ns` that is charged to stretches */
    cause_stretch main;
    stretch_name code;   /* of that stretch, or else of the one before the call */
    const char *sampled; /* the function that has most of the extra time, or NULL */
} waits_cause;

typedef struct waits_rank {
    uint32_t rank;
    int64_t compute_ns, mpi_ns;
    polling_sums polling;   /* the rest of its time */
    int64_t paused_ns;      /* with recording off */
    int64_t compute_cpu_ns; /* the part of `compute_ns` on a CPU */
    int64_t waited_ns;      /* the part of `mpi_ns` and `polling` in which it waited for others */
    int64_t caused_ns;      /* what others waited for it */
    int64_t path_ns;        /* its part of the critical path */
    int64_t shift_ns;       /* from its clock to the common one */
    uint32_t role;          /* an index of the roles */
} waits_rank;

/* These may overlap with those of the rank's other threads. */
typedef struct waits_thread {
    uint32_t rank, thread;
    bool is_listener;
    int64_t mpi_ns, polling_ns, waited_ns;
} waits_thread;

/* What the critical path spends on one rank up to and in one function. Polling counts as time in MPI. */
typedef struct waits_step {
    uint32_t rank;
    const dumpi_signature *signature;
    int64_t compute_ns, mpi_ns;
} waits_step;

typedef struct waits {
    uint32_t size;  /* of the job */
    bool timed;     /* there are wall times; without them only `findings` and `caveats` mean anything */
    int64_t run_ns; /* from the first return from MPI_Init to the last entry into MPI_Finalize */
    int64_t wait_ns, kind_ns[WAITS_KINDS]; /* over all ranks */
    ARRAY_OF(waits_cause) causes;          /* the costliest first */
    ARRAY_OF(waits_rank) ranks;            /* those that were read, rising */

    bool has_path;
    int64_t path_compute_ns, path_mpi_ns;
    ARRAY_OF(waits_step) path; /* the longest first */

    efficiency efficiency;
    roles roles;
    ARRAY_OF(efficiency) by_role; /* empty unless they differ */

    ARRAY_OF(waits_thread) threads; /* by rank and thread */
    polling_sums polling;           /* over the selected ranks */
    contention cores;
    const char *period;      /* what `run_ns` is of, as in "from Init to Finalize" */
    const char *verdict;     /* as `dumpi hang` has it, for a job that did not finish; else NULL */
    size_t verdict_findings; /* how many of the first findings tell of that */
    bool is_stuck;           /* in waits that never ended */
    bool has_threads;        /* some rank has several */
    bool has_cpu, has_pauses;

    words findings; /* sentences, the most important first; never empty */
    finding_spots spots;
    caveats caveats;
} waits;

static inline int64_t waits_time_of(const waits_rank *rank) {
    int64_t ns = rank->compute_ns;
    add_to(&ns, rank->mpi_ns);
    add_to(&ns, rank->polling.all_ns);
    add_to(&ns, rank->paused_ns);
    return ns;
}

/* What balance and efficiency count: CPU time, where wall time includes waiting for a core. */
static inline int64_t waits_work_of(const waits *result, const waits_rank *rank) {
    return result->cores.is_descheduled ? rank->compute_cpu_ns : rank->compute_ns;
}

/* As profile_compute(). It reads all ranks, since any may be a cause: the selection is of the calls that
 * wait.
 */
void waits_compute(waits *result, run_input *in);
void waits_free(waits *result);

/* One thread's wait for the call `late` of another rank, which may itself have been kept waiting. */
typedef struct single_wait {
    uint32_t rank, thread, late_rank;
    waits_kind kind;
    int64_t end_ns, length_ns; /* on the waiting rank's own clock */
    dumpi_call_mark late;
} single_wait;

/* Is told of each selected wait, and then of the end, while the stream can still name paths. */
typedef struct waits_observer {
    void *context;
    void (*on_wait)(void *context, const single_wait *wait);
    void (*on_end)(void *context, const dumpi_stream *stream);
} waits_observer;

/* As waits_compute(). `observer` may be NULL. */
void waits_compute_for(waits *result, run_input *in, const waits_observer *observer);

/* "late sender", "late receiver", "late arrival" or "late unlock". */
const char *waits_kind_text(waits_kind kind);

typedef enum waits_table { WAITS_CAUSES, WAITS_RANKS, WAITS_PATH, WAITS_THREADS, WAITS_TABLES } waits_table;

#define WAITS_TABLE_NAMES "cause|rank|path|thread"

void waits_print(output *out, const waits *result, print_style style);

#endif
