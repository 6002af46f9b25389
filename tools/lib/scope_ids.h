/* What the ids of communicators, windows and files in one rank's calls stand for, so that they can be shown
 * by the ids of the run. */
#ifndef DUMPI_LIB_SCOPE_IDS_H
#define DUMPI_LIB_SCOPE_IDS_H

#include "lib/memory.h"
#include "lib/table.h"
#include <dumpi/resolve.h>

/* What an id stands for from one call on. */
typedef struct scope_binding {
    dumpi_kind kind;
    int64_t id;
    uint64_t call;
    const dumpi_scope *scope;
} scope_binding;

typedef ARRAY_OF(scope_binding) scope_history;

/* Start from {0}, and give it either events or else plain calls. */
typedef struct scope_ids {
    table scopes; /* by kind and id */
    /* For plain calls: */
    const dumpi_atlas *atlas;
    dumpi_trace *trace;
    uint32_t rank;
    table_key freed;              /* by the last call */
    uint64_t first_call;          /* of the span that is read */
    const scope_history *earlier; /* for ids from before that, or NULL */
} scope_ids;

/* Before the event's call is shown. */
void scope_ids_take_event(scope_ids *known, const dumpi_event *event);

/* Before the trace is moved or read. It takes the trace's definitions, and must stay in place. */
void scope_ids_follow(scope_ids *known, const dumpi_atlas *atlas, dumpi_trace *trace, uint32_t rank);
/* What the ids stand for at each of these spans' first calls, which rise. The caller frees `items`. */
scope_history scope_ids_find_history(const dumpi_atlas *atlas, dumpi_trace *trace, uint32_t rank,
                                     const uint64_t *first_calls, size_t count);
/* For each call from the start of a trace that has no definitions. */
void scope_ids_take_classic_call(scope_ids *known, const dumpi_call *call, uint64_t number);

static inline bool scope_ids_have_kind(dumpi_kind kind) {
    return kind == DUMPI_KIND_COMM || kind == DUMPI_KIND_WIN || kind == DUMPI_KIND_FILE;
}

/* NULL if it is unknown. */
const dumpi_scope *scope_ids_find(scope_ids *known, dumpi_kind kind, int64_t id);

void scope_ids_free(scope_ids *known);

#endif
