/* What Perfetto's two encodings share: a process for each rank, with tracks for its threads and counters. */
#ifndef DUMPI_CONVERT_TRACKS_H
#define DUMPI_CONVERT_TRACKS_H

#include "convert/timeline.h"

typedef struct counter_track {
    char *name;
    uint64_t id; /* above those of all processes and threads; 0 before its first value */
    int64_t value;
} counter_track;

typedef struct tracks tracks;

typedef struct track_encoding {
    const char *head, *tail; /* of the file */
    /* Thread 0 comes first, and brings its process with it. */
    void (*begin_thread)(tracks *to, const strand *on, const char *process_name, const char *thread_name);
    void (*enter)(tracks *to, const span_edge *edge);
    void (*leave)(tracks *to, const span_edge *edge);
    /* Gets only values that differ from the last. */
    void (*count)(tracks *to, const span_edge *edge, const counter_track *track, bool is_new);
} track_encoding;

struct tracks {
    timeline line;
    const track_encoding *encoding;
    output out;
    void *user;
    uint64_t counter_tracks;
};

static inline uint32_t tracks_pid(const strand *on) {
    return on->rank + 1;
}

/* Unique in the file. Viewers take the thread that has its process's number for the main one. */
uint32_t tracks_tid(const tracks *to, const strand *on);

bool tracks_write(conversion *job, const track_encoding *encoding, void *user);

#endif
