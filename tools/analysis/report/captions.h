/* What the timeline says of a call on hover. Calls that repeat share one caption. */
#ifndef DUMPI_ANALYSIS_REPORT_CAPTIONS_H
#define DUMPI_ANALYSIS_REPORT_CAPTIONS_H

#include "lib/symbols.h"
#include "lib/table.h"
#include "lib/words.h"
#include <dumpi/resolve.h>

typedef struct captions {
    words texts; /* JSON objects */
    table positions;
    size_t bytes; /* that they take in the page */
} captions;

/* The buffers and state that making captions needs. */
typedef struct captioner {
    output object, member;
    symbols *code;
    table ids; /* a scope_ids, by rank */
} captioner;

captioner captioner_new(symbols *code);
void captioner_free(captioner *writer);
/* The caption of the event's call; good until the next one. `folded` is 0, or the number of calls that it
 * stands for. */
const char *captioner_describe(captioner *writer, const dumpi_event *event, uint64_t folded);

/* For a call that gets no caption, but may make a communicator that later ones name. */
void captioner_skip(captioner *writer, const dumpi_event *event);

captions captions_new(void);
/* Returns its position. */
uint32_t captions_add(captions *all, const char *text);
void captions_json(json *to, const char *key, const captions *all);
void captions_free(captions *all);

#endif
