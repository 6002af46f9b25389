/* A trace's calls as sst-dumpi's API gives them: classic records only, with newer calls replaced by their
 * classic equivalents. docs/classic-api.md has the rules. */
#ifndef DUMPI_CLASSIC_FEED_H
#define DUMPI_CLASSIC_FEED_H

#include "classic/stand_in.h"
#include "trace/trace.h"

typedef struct feed {
    dumpi_trace *trace;
    bool has_eras;
    int64_t end_ns, cpu_end_ns; /* of the last call that was not nested */
    dumpi_call replaced;        /* its times, thread and counters go to the queued records */
    size_t given;               /* bytes of the queue */
    stand_ins newer;
    dumpi_error err; /* its result is DUMPI_OK unless reading has failed */
} feed;

void feed_begin(feed *calls, dumpi_trace *trace);
void feed_rewind(feed *calls);
/* Leaves the trace open. */
void feed_free(feed *calls);

/* NULL at the end and after a failure. The call lives until the next use. It sets the `quick_end` of
 * the trace's `ahead` where the records before that need no change. Whoever takes one sets the feed's two
 * times before the next use of this. */
const dumpi_call *feed_next(feed *calls);

/* The offset in the file up to which records have been read. */
static inline uint64_t feed_position(const feed *calls) {
    const dumpi_trace *trace = calls->trace;
    return trace->chunked ? walk_position(&trace->walk) : window_position(&trace->window);
}

/* Whether the last call ended a body that has no end marker, as very old files do. */
static inline bool feed_lacks_end_marker(const feed *calls) {
    const window *view = &calls->trace->window;
    return !calls->trace->chunked && (view->done || window_position(view) >= view->rules.footer);
}

#endif
