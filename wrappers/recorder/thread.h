/* What the tracer keeps for each thread that calls MPI. */
#ifndef DUMPI_RECORDER_THREAD_H
#define DUMPI_RECORDER_THREAD_H

#include "container/stage.h"
#include "recorder/clock.h"
#include "recorder/request_table.h"
#include "recorder/status_memo.h"
#include "support/map.h"

/* The call that the thread is in. Between calls it is ready for the next. */
typedef struct open_call {
    record *frame;
    uintptr_t idle_gate;      /* what the gate returns to */
    struct adoption *adopted; /* handles to ask MPI about if the call succeeds */
    int code;
    uint8_t mask;
    bool muted, wants_site;
    bool may_need_amendment; /* whatever its arguments: it has a site, or the era has changed */
    uint16_t depth;          /* the recorded calls that it is nested in */
    request_claims claims;
    struct object *freed; /* what the call gives up a reference to */
    bool frees_last;
    const void *site;
    size_t scratch_floor;
    uint8_t *encoded_end; /* of a classic record that a quick wrapper wrote, and that needs an amendment */
    bool is_exact;        /* that record has the arguments right */
} open_call;

/* A call that has called back into the program. */
typedef struct suspended_call {
    open_call call;
    uintptr_t gate;
} suspended_call;

typedef struct mapping {
    void *start;
    size_t size;
} mapping;

enum { MAPPING_HEADER, MAPPING_STAGE, MAPPING_SCRATCH, MAPPING_LIMIT = 24 };
enum { OWN_SITE_BITS = 5 };

/* It is never freed: it serves a later thread once its own has ended. */
typedef struct recording {
    thread_clock clock;
    stage staged;
    open_call call;
    /* For the arguments of unreturned calls. It lies in the .live file, like the stage. */
    uint8_t *scratch;
    size_t scratch_used, scratch_capacity;
    request_table requests;
    status_memo statuses;
    const void *own_sites[1 << OWN_SITE_BITS]; /* known not to be a Fortran binding's own queries */

    uintptr_t generation; /* of the gate, when the thread last caught up */
    uint32_t number;
    unsigned level; /* callbacks that are open */
    suspended_call suspended[STAGE_MAX_DEPTH];
    map sites; /* what is known about code addresses */
    struct thread_counters *counters;

    /* The store's, under its lock: */
    mapping mappings[MAPPING_LIMIT];
    uint32_t home; /* which .live file those lie in; 0 for none */
    uint32_t ordinal;

    struct recording *next, *next_idle;
} recording;

/* What a Fortran stub says about the call that is on its way through MPI's binding. */
typedef struct binding_state {
    const void *requests; /* where the program keeps them */
    bool is_entered;
} binding_state;

typedef struct thread_state {
    /* Even and not 0: in MPI or in the tracer, and the stack's depth at the way in. Otherwise idle; equal to
     * gate_generation if the next call may take the quick path. */
    uintptr_t gate;
    recording *self;
    binding_state binding;
    const struct fortran_call *fortran_call;
} thread_state;

extern INTERNAL PER_THREAD thread_state this_thread;

/* Gives this thread a recording. NULL without memory. */
recording *thread_adopt(void);
/* The newest of all recordings; `next` leads to the others. */
recording *thread_first(void);
/* In a forked child, whose locks may be held by threads that it does not have. */
void thread_after_fork(void);

#endif
