/* The resolved events of one of a feed's ranks, for a piece of parallel work. */
#ifndef DUMPI_PASS_SOLO_H
#define DUMPI_PASS_SOLO_H

#include "pass/feed.h"
#include "pass/parallel.h"

typedef struct solo {
    uint32_t rank;
    const dumpi_trace *trace;
    dumpi_stream *stream;
    parallel_turn *turn;
    bool is_silent; /* as the feed is */
    uint32_t events;
    int64_t to_ns;    /* INT64_MAX to read to the end */
    size_t under_way; /* operations that were posted by then */
} solo;

/* Opens `ranks[index]` of the feed, with these DUMPI_STREAM_* flags. Reports why if it returns false; there
 * is then nothing to close. */
bool solo_open(solo *from, const feed *all, size_t index, parallel_turn *turn, uint32_t flags);
/* The same for all of its events, whatever times are selected. */
bool solo_open_whole(solo *from, const feed *all, size_t index, parallel_turn *turn, uint32_t flags);
void solo_close(solo *from);

/* NULL after the last. Events before the selected times may be left out, and so may those after all that was
 * posted in them has completed. */
const dumpi_event *solo_next(solo *from);

#endif
