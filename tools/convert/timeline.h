/* A run as viewers want it: on each thread, spans that nest properly and whose times never go back. A span is
 * a selected call, or a function or region of the program. Times count from the start of the run's first
 * call. */
#ifndef DUMPI_CONVERT_TIMELINE_H
#define DUMPI_CONVERT_TIMELINE_H

#include "convert/converter.h"
#include "convert/event_copy.h"
#include "frame/feed.h"
#include "frame/table.h"
#include "print/symbols.h"

/* What spans are named after. Their ids count from 0 in the order of first use. */
typedef struct timeline_region {
    char *name;                       /* valid UTF-8 with no control characters */
    const dumpi_signature *signature; /* NULL for the program's own */
} timeline_region;

/* One thread of one rank. It lives as long as the timeline. */
typedef struct strand {
    uint32_t rank, thread;
    uint32_t rank_index,
        thread_index;         /* among the selected ranks, and in the rank; thread 0 is always first */
    uint32_t serial;          /* among all strands */
    const dumpi_trace *trace; /* until the strand ends */
    int64_t last_ns;          /* of its latest edge */
    void *user;

    int64_t seen_ns; /* of its latest record, selected or not */
    ARRAY_OF(struct open_span) open;
    ARRAY_OF(struct held_call) held; /* nested calls, which return before the call that they are in */
    event_store copies;
} strand;

/* Where a span begins or ends. */
typedef struct span_edge {
    strand *on;
    int64_t ns, start_ns; /* of this edge, and of the span */
    uint32_t region;
    const dumpi_event *event; /* NULL unless the span is an MPI call */
    bool has_shares;          /* dumpi_operation_share() may be used on the event's operations */
    uint32_t counter_count;
    const int64_t *counters; /* see span_counter() */
} span_edge;

static inline int64_t span_counter(const span_edge *edge, size_t index) {
    return edge->counters[2 * index];
}

typedef struct timeline_sink {
    /* Messages are then matched and the ranks read side by side; otherwise one ends before the next begins.
     */
    bool matches;
    void (*begin_strand)(void *self, strand *on);
    void (*enter)(void *self, const span_edge *edge);
    void (*leave)(void *self, const span_edge *edge);
    /* All strands of a rank end together, thread 0 last. False, after a message, stops the walk. */
    bool (*end_strand)(void *self, strand *on);
    /* A message whose send and receive are both selected. May be NULL. */
    void (*message)(void *self, const dumpi_operation *send, const dumpi_operation *receive);
} timeline_sink;

typedef ARRAY_OF(strand *) strand_list;

typedef struct timeline {
    conversion *job;
    feed from;
    double share; /* of each rank's file to read; 1 at first. Only for a sink that does not match. */
    ARRAY_OF(timeline_region) regions;
    strand_list *strands; /* for each of from.ranks; empty if that one cannot be read */
    int64_t end_ns;       /* of the latest edge */
    int64_t calendar_ns;  /* time 0, since 1970 */

    const timeline_sink *sink;
    void *self;
    uint32_t call_regions[DUMPI_LABEL_LIMIT]; /* ids plus 1 */
    table regions_by_name, regions_by_key, threads;
    uint32_t *rank_indices; /* by rank */
    uint32_t strand_count;
    symbols *names;
    int64_t last_return_ns; /* in the run, or -1 until that is needed */
    uint64_t backward_arrows;
    bool is_untimed;
} timeline;

/* Says why if it returns false; there is then nothing to close. */
bool timeline_open(timeline *line, conversion *job);
bool timeline_walk(timeline *line, const timeline_sink *sink, void *self);
void timeline_close(timeline *line);

/* Whether that call is in the trace and is selected. */
bool timeline_shows(const timeline *line, const dumpi_call_mark *call);
int64_t timeline_start_of(const timeline *line, const dumpi_call_mark *call);
int64_t timeline_end_of(const timeline *line, const dumpi_call_mark *call);
/* For a rank that has begun. */
strand *timeline_strand(timeline *line, uint32_t rank, uint32_t thread);

/* For a sink that matches: the id of the arrow that leaves the start of the call that posted `op`, and of the
 * one that reaches the end of the call that completed it; or 0. Viewers cannot draw an arrow back in time, so
 * those are counted and left out. */
uint64_t timeline_arrow_from(const dumpi_operation *op);
uint64_t timeline_arrow_to(timeline *line, const dumpi_operation *op);

/* What the operations that a call began send, or what those that it completed have received. */
int64_t timeline_bytes(const dumpi_event *event, dumpi_direction direction);

#endif
