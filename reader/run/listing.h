/* The traces and .meta files of one directory. Reading it once costs the same whatever a .meta claims. */
#ifndef DUMPI_RUN_LISTING_H
#define DUMPI_RUN_LISTING_H

#include "base/arena.h"
#include "base/buffer.h"
#include <dumpi/reader.h>

/* A file named PREFIX-RANK.bin. */
typedef struct listed_trace {
    const char *path;
    size_t prefix_length;
    uint32_t rank;
} listed_trace;

/* Paths start as the one that was given, and lie in the pool. */
typedef struct listing {
    listed_trace *traces; /* by prefix, then by rank */
    size_t trace_count;
    const char **metas, **other_traces; /* sorted; the others end in .bin but have no rank */
    size_t meta_count, other_count;
    buffer storage[3];
} listing;

/* Lists the directory in which the file `beside` lies or would lie. Free it after a failure too. */
dumpi_result listing_read(const char *beside, arena *pool, listing *out, dumpi_error *err);
void listing_free(listing *files);

/* How many traces from this one on have its prefix. */
size_t listing_span(const listing *files, size_t first);
/* The first trace with this prefix, or NULL; `*count` gets how many there are. */
const listed_trace *listing_find(const listing *files, const char *prefix, size_t length, size_t *count);

#endif
