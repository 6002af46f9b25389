/* What the tracer keeps for each thread that calls MPI. */
#ifndef DUMPI_RECORDER_THREAD_H
#define DUMPI_RECORDER_THREAD_H

#include "container/stage.h"
#include "recorder/clock.h"
#include "recorder/path_cache.h"
#include "recorder/request_table.h"
#include "recorder/sample_marks.h"
#include "recorder/status_memo.h"
#include "recorder/thread_sums.h"
#include "support/map.h"

/* The call that the thread is in. Between calls it is ready for the next. */
typedef struct open_call {
    record *frame;
    uintptr_t idle_gate;      /* what the gate returns to */
    struct adoption *adopted; /* handles to ask MPI about if the call succeeds */
    int code;                 /* what MPI returned, or else gave to an error handler */
    bool in_mpi;              /* and not in the tracer, whose state may be half changed */
    uint8_t mask;
    bool muted, wants_path;
    bool may_need_amendment; /* whatever its arguments, since the era has changed */
    uint16_t depth;          /* the recorded calls that it is nested in */
    request_claims claims;
    struct object *freed; /* what the call gives up a reference to */
    bool frees_last;
    const void *innermost; /* as in path_start */
    size_t scratch_floor;
    int64_t due; /* with totals: the bytes that count once the call or its request completes */
} open_call;

/* Where the program made a call: the caller's stack pointer, and the address that it returns to. */
typedef struct call_place {
    uintptr_t stack;
    const void *site;
} call_place;

/* An open call while the program runs: in a callback, in a signal handler, or on another fiber. */
typedef struct suspended_call {
    open_call call;
    call_place place;
    size_t scratch_used;
    bool has_frame, in_callback;
} suspended_call;

typedef struct mapping {
    void *start;
    size_t size;
    uint64_t offset; /* of its block in the .live file, or 0 */
    bool has_totals;
} mapping;

enum { MAPPING_HEADER, MAPPING_STAGE, MAPPING_SCRATCH, MAPPING_LIMIT = 48 };
/* How a thread treats its calls, beside simply recording them. */
enum { MODE_FOLD_OPEN = 1 << 0, MODE_TOTALS = 1 << 1, MODE_NO_RECORDS = 1 << 2 };
enum { OWN_SITE_BITS = 5, ENCLOSURE_BITS = 9 };

/* It is never freed: it serves a later thread once its own has ended. */
typedef struct recording {
    thread_clock clock;
    stage staged;
    uint8_t mode;
    ring_watch samples;
    open_call call;
    path_cache paths;
    /* For the arguments of unreturned calls. It lies in the .live file, like the stage. */
    uint8_t *scratch;
    size_t scratch_used, scratch_capacity;
    repeated_poll repeat;
    thread_folding folding;
    request_table requests;
    status_memo statuses;
    const void *own_sites[1 << OWN_SITE_BITS]; /* known not to be a Fortran binding's own queries */
    thread_sums sums;

    uintptr_t generation; /* of the gate, when the thread last caught up */
    uint32_t number;
    bool has_called;                           /* it has been admitted before */
    unsigned level;                            /* how many calls are suspended */
    suspended_call suspended[STAGE_MAX_DEPTH]; /* the oldest first */
    uint64_t enclosures[1 << ENCLOSURE_BITS];  /* what earlier walks of the stack have found */
    map sites;                                 /* what is known about code addresses */
    struct thread_counters *counters;
    thread_marks marks;

    /* The store's, under its lock: */
    mapping mappings[MAPPING_LIMIT];
    uint32_t home; /* which .live file those lie in; 0 for none */
    uint32_t ordinal;
    uint64_t mirrored; /* a digest of the stage, when it was last copied to a file that is not mapped */

    struct recording *next, *next_idle;
} recording;

/* What a Fortran stub says about the call that is on its way through MPI's binding. */
typedef struct binding_state {
    const void *requests; /* where the program keeps them */
    bool is_entered;
} binding_state;

/* Equal to no generation of the gate, so the next call takes the slow path. */
enum { GATE_IDLE = 1 };

typedef struct thread_state {
    /* Even: in MPI or in the tracer, and the caller's stack pointer. Otherwise idle; equal to the gate's
     * generation if the next call may take the quick path. */
    uintptr_t gate;
    const void *site; /* of the call that has made the gate busy */
    recording *self;
    binding_state binding;
    const struct fortran_call *fortran_call;
} thread_state;

extern INTERNAL PER_THREAD thread_state this_thread;

/* Gives this thread a recording. NULL without memory. */
recording *thread_adopt(void);
/* The newest of all recordings; `next` leads to the others. */
recording *thread_first(void);
/* No thread's, and not among those: it has only the mappings and the table for the totals of samples. */
recording *thread_ledger(void);
/* In a forked child, whose locks may be held by threads that it does not have. */
void thread_after_fork(void);

#endif
