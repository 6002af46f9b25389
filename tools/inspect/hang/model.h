/* Where a job stands: what each rank is waiting for, and why.
 *
 * follow.c reads the resolved run into it, needs.c finds whom each operation needs, verdict.c finds the cycle
 * or the ranks that hold up the rest, and text.c and json.c present it. */
#ifndef DUMPI_INSPECT_HANG_MODEL_H
#define DUMPI_INSPECT_HANG_MODEL_H

#include "lib/call_path.h"
#include "lib/ranges.h"
#include <dumpi/resolve.h>

enum { NO_RANK = -1 };

typedef enum operation_kind {
    OPERATION_OPAQUE, /* the trace does not tell whom it needs */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_PROBE,
    OPERATION_COLLECTIVE,
    OPERATION_INIT,
    OPERATION_FINALIZE,
    OPERATION_TRIVIAL /* needs nobody */
} operation_kind;

/* Whom an operation is waiting for. */
typedef struct need {
    enum { NEED_UNKNOWN, NEED_NOBODY, NEED_ALL, NEED_ANY } kind;
    ranges ranks;
    ranges differing;                  /* those of them that made another collective call in its place */
    const dumpi_operation *other_call; /* what the first of those called */
    int64_t unknown_members;           /* further members, whose ranks are unknown */
    bool inexact;                      /* some of the ranks may have come and gone */
} need;

typedef struct operation {
    operation_kind kind;
    const dumpi_signature *origin;   /* NULL for a request that the trace does not explain */
    const dumpi_operation *resolved; /* NULL if the reader has no operation for it */
    int64_t request;                 /* its id, or 0 */
    /* Set by needs.c: */
    bool unsure;  /* it may be complete without the trace showing it */
    bool inexact; /* because calls are missing from a trace */
    const need *needs;
} operation;

/* The call that a thread is in, or the polls that it repeats. */
typedef struct thread_wait {
    uint32_t thread;
    const dumpi_signature *signature;
    int64_t start_ns;
    int64_t age_ns; /* how long it has lasted, until now or until the process died; 0 if that is unknown */
    bool is_usual;  /* calls of its function have taken about that long before */
    bool is_repeat; /* any have returned */
    uint64_t polls; /* 0 unless it is polling */
    bool any;       /* one operation suffices */
    call_path path;
    ARRAY_OF(operation) operations;
    int64_t last_poll_ns;
} thread_wait;

typedef enum rank_state {
    RANK_UNKNOWN, /* its trace is missing or has lost its end */
    RANK_OUTSIDE, /* in no call */
    RANK_WAITING,
    RANK_ACTIVE, /* running, and making calls */
    RANK_FINALIZED,
    RANK_EXITED,
    RANK_ABORTED,
    RANK_ABSENT /* it has no trace, and the others are still starting MPI */
} rank_state;

typedef struct rank_status {
    rank_state state;
    bool running;         /* or it may be */
    bool has_started;     /* MPI */
    bool in_finalize;     /* or past it */
    bool calls_filtered;  /* calls that could wait are not all recorded */
    bool has_idle_thread; /* a thread that has communicated is outside MPI */
    bool works_between_polls;
    bool ends_in_totals; /* which tell only the calls that its threads are in */
    bool lacks_ending;   /* an import whose source does not tell how the process ended */
    int64_t last_ns;     /* of its trace */
    int64_t died_ns;     /* or 0 if that is unknown */
    int64_t slack_ns;    /* how far that may be off */
    uint64_t advances;   /* calls made that involve others, apart from polls */
    const dumpi_signature *last_call;
    const dumpi_signature *abort; /* if the trace has that call */
    call_path last_path;          /* of that, or else of `last_call` */
    ARRAY_OF(thread_wait) waits;
    ARRAY_OF(const dumpi_operation *) collectives; /* all that are under way, waited for or not */
} rank_status;

typedef enum verdict_kind {
    VERDICT_NONE,
    VERDICT_UNKNOWN,
    VERDICT_HELD_UP,
    VERDICT_POSSIBLE_DEADLOCK,
    VERDICT_DEADLOCK
} verdict_kind;

typedef ARRAY_OF(uint32_t) rank_chain;

typedef struct verdict {
    verdict_kind kind;
    ARRAY_OF(rank_chain) cycles; /* each rank waits for the next, and the last for the first */
    ranges culprits;             /* waited for, and not waiting for others themselves */
    ranges blocked;              /* waiting for others */
    bool is_progressing;         /* those wait no longer than they did before, so there is no culprit */
    bool is_undated;             /* or they might not: how long they have waited is unknown */
    bool inexact;                /* it rests on traces that lack calls */
} verdict;

typedef struct job {
    uint32_t size, ranks_read;
    bool has_profiles;   /* of some rank, only totals tell what it did last */
    rank_status **ranks; /* NULL for a rank with no trace */
    ARRAY_OF(need *) needs;
    verdict found;
} job;

void job_begin(job *whole, uint32_t size);
void job_free(job *whole);
need *job_new_need(job *whole);

void rank_drop_wait(rank_status *rank, size_t index);

/* Where a rank stands: in its first wait, or else after its last call. NULL if it has moved on, or may have.
 */
static inline const call_path *rank_place_of(const rank_status *rank) {
    if (rank->state == RANK_WAITING && rank->waits.count)
        return &rank->waits.items->path;
    bool has_stopped =
        rank->state == RANK_OUTSIDE || rank->state == RANK_EXITED || rank->state == RANK_ABORTED;
    return has_stopped ? &rank->last_path : NULL;
}

static inline rank_state job_state_of(const job *whole, uint32_t rank) {
    return whole->ranks[rank] ? whole->ranks[rank]->state : RANK_UNKNOWN;
}

#endif
