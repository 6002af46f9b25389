/* What an open trace knows of its totals without adding them up. */
#ifndef DUMPI_TRACE_SUMMED_H
#define DUMPI_TRACE_SUMMED_H

#include "base/buffer.h"
#include <dumpi/resolve.h>

/* Start from {0}, and append the data of the facts to `bytes`. */
typedef struct summed {
    buffer bytes;
    uint8_t mask;             /* of the times that may be shown */
    bool has_span;            /* some thread has completed a call */
    int64_t start_ns, end_ns; /* of all threads, on the rank's own clock */
} summed;

/* After the properties and the counts are known: sets the kind in the trace's info, and the summed counts. */
dumpi_result summed_survey(dumpi_trace *trace, dumpi_error *err);

/* A time of the rank's own clock in the trace's view. */
int64_t summed_time(const dumpi_trace *trace, int64_t local_ns);

/* Appends a dumpi_call_mark for each of the calls that end a trace with totals and never returned. Damage
 * ends the search. False without memory. */
bool summed_find_unreturned(const dumpi_trace *trace, buffer *marks);

/* Whether an item has the times of a thread's calls. */
struct total;
bool summed_has_span(const struct total *item);

#endif
