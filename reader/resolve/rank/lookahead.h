/* Reads ahead in a trace to learn how a request will end.
 *
 * One scout stays close to the reader and remembers all that it sees. The other goes as far as it must and
 * remembers only requests that live long, so that one that lasts the whole run does not fill the memory. */
#ifndef DUMPI_RESOLVE_LOOKAHEAD_H
#define DUMPI_RESOLVE_LOOKAHEAD_H

#include "resolve/base/call_meaning.h"
#include "resolve/base/lookup.h"
#include <dumpi/reader.h>

typedef struct foresight {
    bool never_ends, cancel_asked, has_status;
    dumpi_call_status status;
} foresight;

typedef struct scout {
    dumpi_trace *twin;
    uint64_t calls_read;
    bool is_done;
    lookup pending; /* a queue of sightings for each id */
    lookup ended;   /* by the call that began them and their id */
    struct sighting *unused;
} scout;

/* Start from {0} and set the members up to `wants_sizes`. */
typedef struct scouts {
    memory_pool *memory;
    const dumpi_trace *trace;
    const call_meaning *meanings;
    bool loses_completions; /* so an id that is given out again has been completed */
    bool may_cancel, wants_sizes;
    scout near, far;
} scouts;

/* For each request that a call begins, in the order of the calls, use one of these two. Only of a receive
 * with a wildcard, of any receive if `wants_sizes`, and of a cancelled request is the status remembered. */
foresight scouts_foresee(scouts *party, uint64_t call, int64_t request);
void scouts_forget(scouts *party, uint64_t call, int64_t request);

void scouts_close(scouts *party);

#endif
