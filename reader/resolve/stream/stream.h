/* The inside of a dumpi_stream. opening.c makes one, and stream.c gives its events. */
#ifndef DUMPI_RESOLVE_STREAM_H
#define DUMPI_RESOLVE_STREAM_H

#include "resolve/stream/turns.h"

typedef struct failure {
    dumpi_result result;
    char *message;
} failure;

struct dumpi_stream {
    dumpi_event event;
    rank_reader *given;   /* whose call or end the last event was */
    rank_reader *reading; /* it is its turn, and it needs its next call */
    rank_reader *alone;   /* the only rank, if its calls need nothing but reading */
    size_t next_ready, next_failure;
    ARRAY_OF(failure) failures; /* met while opening */
    bool has_few_entries, is_broken;
    matcher with;
    turn_order order;
    rank_common common;
};

/* For a rank that has read its first call. */
void stream_add_rank(dumpi_stream *stream, rank_reader *rank);

#endif
