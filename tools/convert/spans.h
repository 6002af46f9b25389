/* A timeline as viewers want it: on each thread, spans that nest properly and whose times never go back. A
 * span is a selected call, a part of a fold, or a function or region of the program. Each rank is walked
 * alone, on any thread.
 */
#ifndef DUMPI_CONVERT_SPANS_H
#define DUMPI_CONVERT_SPANS_H

#include "convert/event_copy.h"
#include "convert/partners.h"

/* One thread of a rank. */
typedef struct span_thread {
    uint32_t number; /* in the trace */
    uint32_t index;  /* in the rank, by first appearance; thread 0 is always first */
    int64_t last_ns; /* of its latest edge */
    void *user;

    int64_t seen_ns; /* of its latest record, selected or not */
    ARRAY_OF(struct open_span) open;
    ARRAY_OF(struct held_call) held; /* nested calls, which return before the call that they are in */
    event_store copies;
} span_thread;

/* Where a span begins or ends. */
typedef struct span_edge {
    span_thread *on;
    int64_t ns, start_ns; /* of this edge, and of the span */
    const timeline_region *region;
    const dumpi_event *event;      /* NULL unless the span is an MPI call */
    const dumpi_fold_part *folded; /* NULL, or what that call stands for: see fold_part_as_span() */
    bool has_shares;               /* dumpi_operation_share() may be used on the event's operations */
    uint32_t counter_count;        /* at most as many as the rank has names for */
    const int64_t *counters;       /* see span_counter() */
} span_edge;

static inline int64_t span_counter(const span_edge *edge, size_t index) {
    return edge->counters[2 * index];
}

/* What the operations that the call began send, or what those that it completed have received. */
int64_t span_bytes(const span_edge *edge, dumpi_direction direction);

typedef struct span_rank {
    const timeline_rank *of;
    const dumpi_trace *trace; /* until its threads have ended */
    output *out;              /* its part of the walk's output, if there is one */
    dumpi_error *error;       /* see message_keep(); it stops the walk */
} span_rank;

/* `own` is `rank_size` bytes for each rank, zeroed at first. All up to `end_thread` are called on any thread.
 */
typedef struct span_sink {
    size_t rank_size;
    void (*begin_rank)(void *own, void *whole, const span_rank *rank);
    void (*begin_thread)(void *own, span_thread *on);
    void (*enter)(void *own, const span_edge *edge);
    void (*leave)(void *own, const span_edge *edge);
    /* Some time after its last span. Thread 0 ends last, and the rank with it. */
    void (*end_thread)(void *own, span_thread *on);
    /* On the caller's thread, for each rank that could be read, in order. `release` follows even after a
     * failure. */
    void (*gather)(void *own, void *whole, const timeline_rank *of, dumpi_error *error);
    void (*release)(void *own);
    const sink_sharing
        *sharing; /* or NULL; its `whole` begins with the timeline, which it need not serialise */
} span_sink;

typedef struct span_walk {
    timeline *line;
    const span_sink *sink;
    void *whole;
    output *out;           /* or NULL; a failed write is the caller's to report */
    const partners *sends; /* if set, partner_of() may be used where a call ends */
    bool has_share;
    double share; /* then only so much of each rank's file is read, from 0 to 1 */

    int64_t end_ns; /* afterwards: of the latest edge */
} span_walk;

bool spans_walk(span_walk *walk);

#endif
