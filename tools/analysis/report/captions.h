/* What the timeline says of a call on hover. Calls that repeat share one caption. */
#ifndef DUMPI_ANALYSIS_REPORT_CAPTIONS_H
#define DUMPI_ANALYSIS_REPORT_CAPTIONS_H

#include "analysis/report/path_pool.h"
#include <dumpi/resolve.h>

/* The buffers and state that making captions needs. */
typedef struct captioner {
    output object, member;
    symbols *code;
    table ids; /* a scope_ids, by rank */
    path_pool paths;
} captioner;

captioner captioner_new(symbols *code);
void captioner_free(captioner *writer);
/* The caption of the event's call; good until the next one. `folded` is 0, or the number of calls that it
 * stands for. */
const char *captioner_describe(captioner *writer, const dumpi_event *event, uint64_t folded);

/* For a call that gets no caption, but may make a communicator that later ones name. */
void captioner_skip(captioner *writer, const dumpi_event *event);

#endif
