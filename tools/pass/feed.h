/* The resolved events of a tour's selected ranks. It reports damage through the tour, shows progress, and
 * goes on with what can be read. It selects ranks only: the events of all times are needed to follow
 * requests. */
#ifndef DUMPI_PASS_FEED_H
#define DUMPI_PASS_FEED_H

#include "pass/tour.h"
#include <dumpi/resolve.h>

enum { FEED_FLAGS = DUMPI_STREAM_EARLY_LEAKS }; /* of every stream that a tool opens */

typedef struct feed {
    tour *in;
    dumpi_atlas *atlas;
    dumpi_stream *stream;
    uint32_t *ranks; /* those that are selected and have a file, rising */
    size_t rank_count;
    double share;     /* of the command's progress, that reading all ranks once stands for; 1 at first */
    unsigned threads; /* that its streams may use; 1 at first */
    uint64_t events;
    bool is_silent; /* about damage, which the command has reported already */
    /* If set, the feed may be on another thread. It shows no progress, is silent about damage, and leaves any
     * other failure here. */
    dumpi_error *kept_failure;
} feed;

/* Says why if it returns false; there is then nothing to close. */
bool feed_open(feed *from, tour *in);
void feed_close(feed *from);

/* For a further reading, which repeats no message and shows no progress. The caller closes only its stream.
 */
static inline feed feed_again(const feed *from) {
    feed again = *from;
    again.stream = NULL;
    again.is_silent = true;
    again.share = 0;
    return again;
}

/* The place of a rank in `ranks`, or -1. */
int64_t feed_index_of(const feed *from, int64_t rank);

/* Begins to read all ranks together. `flags` are DUMPI_STREAM_*. */
bool feed_start(feed *from, uint32_t flags);

/* A number below 2^29 for the scope of an operation. Repeats that are alive at once almost surely differ. */
static inline uint32_t feed_scope_number(const dumpi_operation *op) {
    enum { BITS = 28 };
    return op->instance ? 1U << BITS | (uint32_t)(op->instance >> (64 - BITS)) : op->scope->id;
}

/* NULL after the last. */
const dumpi_event *feed_next(feed *from);

#endif
