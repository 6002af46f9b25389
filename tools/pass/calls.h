/* The calls of one of a tour's ranks, for a piece of parallel work. It reports damage, shows progress, and
 * goes on with what can be read. */
#ifndef DUMPI_PASS_CALLS_H
#define DUMPI_PASS_CALLS_H

#include "pass/parallel.h"

typedef struct call_source {
    const tour *in;
    parallel_turn *turn;
    dumpi_trace *trace;
    int64_t from_ns, to_ns; /* the selected times */
    uint64_t count;         /* of the calls read */
    bool is_whole;          /* nothing has been lost so far */
    bool is_quiet;          /* failures are left for a later reading to report */
    bool has_skipped;       /* calls before or after the selected times were not read */
} call_source;

/* Opens the true view. Reports why if it returns false; there is then nothing to close. */
bool calls_open(call_source *from, const tour *in, uint32_t rank, parallel_turn *turn);
/* The same for a first reading, which reports nothing. */
bool calls_open_quietly(call_source *from, const tour *in, uint32_t rank, parallel_turn *turn);
void calls_close(call_source *from);

/* Whether the trace's counts of calls can be trusted. */
bool calls_are_counted(const call_source *from);

/* For a failure that the caller has met in `trace`. */
void calls_fail(call_source *from, const dumpi_error *err);

/* Goes to the first call that is under way at the selected times. */
void calls_skip_ahead(call_source *from);
/* The next call, selected or not. NULL after the last, or once no selected call can follow. */
const dumpi_call *calls_next(call_source *from);

#endif
