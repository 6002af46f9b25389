/* Reads a trace only to learn how its requests end.
 *
 * A near pass stays a little ahead of the calls that are asked about, and remembers all that matters. A far
 * pass is begun only if a request outlasts that. It goes as far as it must and remembers only requests that
 * live long, so that one that lasts the whole run does not fill the memory. */
#ifndef DUMPI_RESOLVE_REQUEST_SCAN_H
#define DUMPI_RESOLVE_REQUEST_SCAN_H

#include "resolve/base/id_queues.h"
#include "rules/call_meaning.h"
#include <dumpi/reader.h>

/* How one request ends. Only a receive with a wildcard, any receive if `wants_sizes`, and a cancelled request
 * have their status here. */
typedef struct foresight {
    uint64_t call; /* that began it */
    int64_t bytes;
    int32_t source, tag;
    uint32_t id; /* its low half */
    bool is_known : 1, never_ends : 1, cancel_asked : 1, has_status : 1, is_cancelled : 1;
} foresight;

typedef ARRAY_OF(foresight) foresight_list;

typedef struct scan_rules {
    const call_meaning *meanings;
    bool is_classic;
    bool loses_completions; /* so an id that is given out again has been completed */
    bool may_cancel, wants_sizes;
} scan_rules;

typedef struct scan_pass {
    dumpi_trace *twin; /* NULL before the start and after the end */
    uint64_t calls_read;
    uint64_t watched;    /* requests so far that may be asked about; this numbers them */
    bool has_unique_ids; /* so requests that are not watched need not be followed */
    id_queues pending;
    id_link *unused;
} scan_pass;

/* Start from {0}, and set `rules`, `first_call` and `near.twin`. */
typedef struct request_scan {
    memory_pool memory;
    scan_rules rules;
    uint64_t first_call; /* the number of the one at which twins start */
    uint64_t from_call;  /* nobody will ask about earlier ones */
    scan_pass near, far;
    foresight_list ahead; /* of the last requests that the near pass has numbered */
    table lasting;        /* what the far pass has found, by number */
    bool has_far_begun;
} request_scan;

/* What is to be known of the requests that a range of calls begins, in their order. */
typedef struct foresight_page {
    uint64_t from_call, until_call;
    foresight_list found; /* in the scan's memory */
} foresight_page;

/* Fills the page from its `from_call`, which is not below the last page's end, until it has some thousand
 * calls or about `most_requests`. False if memory runs out. */
bool request_scan_read(request_scan *scan, size_t most_requests, foresight_page *page);
void request_scan_close(request_scan *scan);

#endif
