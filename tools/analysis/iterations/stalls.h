/* The few gaps and file accesses of a rank that most exceed what is usual at their place. They say where the
 * extra time of a slow iteration went. */
#ifndef DUMPI_ANALYSIS_ITERATIONS_STALLS_H
#define DUMPI_ANALYSIS_ITERATIONS_STALLS_H

#include "analysis/code/stretches.h"

typedef enum stall_kind {
    STALL_WORK,    /* between two calls, with much of it on a CPU */
    STALL_OFF_CPU, /* between two calls, and mostly asleep or descheduled */
    STALL_IN_CALL  /* in `before`, which reads or writes a file */
} stall_kind;

typedef struct stall {
    uint32_t rank;
    stall_kind kind;
    bool is_sleep; /* it used next to no CPU time */
    bool is_spin;  /* it is spent repeating `after`, as in a loop that watches the clock */
    int64_t start_ns, ns;
    int64_t cpu_ns;    /* as `ns` if that is unknown */
    int64_t extra_ns;  /* beyond the mean */
    int64_t weight_ns; /* by which it is kept */
    uint64_t passes;   /* long ones through this place, in the whole run */
    call_point after, before;
} stall;

/* The part of `extra_ns` that was on a CPU. */
static inline int64_t stall_work_ns(const stall *one) {
    return span_of(span_of(one->cpu_ns, one->ns), one->extra_ns);
}

enum { STALLS_KEPT = 12, STALLS_PLACES = 64, SHORTEST_STALL_NS = 50000 };

/* Places that collide take turns. */
typedef struct stall_place {
    uint32_t tag, passes;
    float usual_ns;
} stall_place;

/* Start from {0}. */
typedef struct stalls {
    size_t count;
    int64_t least_ns; /* the least weight, once it is full */
    uint32_t most_passes;
    stall_place places[STALLS_PLACES];
    stall kept[STALLS_KEPT];
} stalls;

/* Counts a long gap before a call, or the call itself. Returns the stall to fill in, which has its `ns`,
 * `extra_ns` and `before`, or NULL if it is not worth keeping. */
stall *stalls_add(stalls *all, call_point before, bool is_in_call, int64_t ns);
/* Revises `extra_ns` and sets `passes`, after the last. */
void stalls_end(stalls *all);

#endif
