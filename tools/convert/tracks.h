/* What Perfetto's two encodings share: a process for each rank, with tracks for its threads and counters, and
 * arrows for messages. */
#ifndef DUMPI_CONVERT_TRACKS_H
#define DUMPI_CONVERT_TRACKS_H

#include "convert/spans.h"
#include "lib/scope_ids.h"

typedef struct counter_track {
    char *name;
    uint64_t id; /* above those of all processes and threads; 0 before its first value */
    int64_t value;
} counter_track;

/* Those of one rank. */
typedef struct tracks {
    const timeline *line;
    const timeline_rank *of;
    const struct track_encoding *encoding;
    output *out;
    void *user;              /* the encoding's */
    counter_track totals[2]; /* the bytes so far, by direction */
    scope_ids ids;
    uint64_t counter_tracks, backward_arrows;
} tracks;

typedef struct track_encoding {
    const char *head, *tail; /* of the file */
    /* Thread 0 comes first, and brings its process with it. */
    void (*begin_thread)(tracks *to, const span_thread *on, const char *process_name,
                         const char *thread_name);
    void (*enter)(tracks *to, const span_edge *edge);
    void (*leave)(tracks *to, const span_edge *edge);
    /* Gets only values that differ from the last. */
    void (*count)(tracks *to, const span_edge *edge, const counter_track *track, bool is_new);
    void (*end_process)(tracks *to);
} track_encoding;

static inline uint32_t tracks_pid(const tracks *to) {
    return to->of->rank + 1;
}

/* Unique in the file. Viewers take the thread that has its process's number for the main one. */
static inline uint32_t tracks_tid(const tracks *to, const span_thread *on) {
    return on->index * timeline_rank_limit(to->line) + tracks_pid(to);
}

/* The id of the arrow that reaches the end of the call that completed `op`, or 0. It leaves the send with
 * that partners_id(). Viewers cannot draw an arrow back in time, so those are counted and left out. */
uint64_t tracks_arrow_to(tracks *to, const dumpi_operation *op);

bool tracks_write(conversion *job, const track_encoding *encoding);

#endif
