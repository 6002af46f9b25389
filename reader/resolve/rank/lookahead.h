/* Tells a rank's reader how a request will end. The answers come in pages, each for a range of calls, so that
 * the scan that finds them takes long turns, and another thread can fill the next page meanwhile. */
#ifndef DUMPI_RESOLVE_LOOKAHEAD_H
#define DUMPI_RESOLVE_LOOKAHEAD_H

#include "resolve/base/workers.h"
#include "resolve/rank/request_scan.h"

/* The trace to scan, and the threads that may do so. */
typedef struct lookahead_source {
    const dumpi_run *run;
    const dumpi_trace *trace;
    uint32_t world;
    size_t rank_count;   /* that are read at once */
    uint64_t first_call; /* the number of the one at which the trace starts */
    scan_rules rules;
    workers *team;
} lookahead_source;

/* Start from {0}. */
typedef struct lookahead {
    const foresight *next, *end; /* what is left of the current page */
    uint64_t until_call;         /* where its range ends */
    struct page_filler *filler;
} lookahead;

/* Before the first question. Workers set about the first page at once. */
void lookahead_begin(memory_pool *memory, lookahead *ahead, const lookahead_source *from);

/* For the request `id` that the call with this number begins. Ask in the order of the trace. NULL if it ends
 * with nothing to tell. */
const foresight *lookahead_find(memory_pool *memory, lookahead *ahead, uint64_t call, int64_t id);

/* `team` is that of the source, or NULL once that has stopped. */
void lookahead_close(lookahead *ahead, workers *team);

#endif
