/* The visits to regions and instrumented functions that the timeline draws, in bounded space: the outer three
 * levels, and of too many the longest. Start from {0}. */
#ifndef DUMPI_ANALYSIS_REPORT_VISITS_H
#define DUMPI_ANALYSIS_REPORT_VISITS_H

#include "lib/json.h"
#include "lib/memory.h"
#include "lib/symbols.h"
#include <dumpi/resolve.h>

typedef struct region_visit {
    int64_t start_ns, end_ns;
    uint64_t key;
    uint32_t rank, row, depth;
} region_visit;

typedef ARRAY_OF(region_visit) region_visits;

typedef struct visit_log {
    int64_t from_ns, to_ns;       /* visits outside are left out; set these first */
    ARRAY_OF(region_visits) open; /* by row, the outermost first */
    region_visits kept;
    int64_t shortest_ns;
} visit_log;

/* For a record that enters or leaves a region at `ns`. */
void visits_add_edge(visit_log *all, const dumpi_event *event, uint32_t row, int64_t ns);
/* Ends the visits that are still open in a row. */
void visits_end_row(visit_log *all, uint32_t row, int64_t ns);

/* Writes nothing if there are none. `stream` names them. */
void visits_json(json *to, const char *key, const visit_log *all, const dumpi_stream *stream, symbols *known);
void visits_free(visit_log *all);

#endif
