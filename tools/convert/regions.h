/* What the spans of a timeline are named after: MPI calls, and the functions and regions of the program. Each
 * has one number for all ranks. */
#ifndef DUMPI_CONVERT_REGIONS_H
#define DUMPI_CONVERT_REGIONS_H

#include "lib/symbols.h"
#include "lib/table.h"
#include "lib/words.h"
#include "pass/reader.h"

#include "lib/measure.h"
#include <pthread.h>

typedef struct timeline_region {
    uint32_t id;                      /* its place in the list */
    char *name;                       /* valid UTF-8 with no control characters */
    const dumpi_signature *signature; /* NULL for the program's own */
    table_key key;
} timeline_region;

/* For formats that number calls and the program's regions apart, from 1. A call has the same in every export.
 */
static inline int64_t region_value(const timeline_region *region) {
    return region->signature ? region->signature->label + 1 : (int64_t)region->id + 1;
}

typedef struct region_list {
    ARRAY_OF(timeline_region *) all; /* to be read only while no rank is */
    table by_name;
    pthread_mutex_t lock;
} region_list;

void regions_begin(region_list *list);
void regions_free(region_list *list);
/* Reading adds to a list that has been begun. */
void regions_serialise(serialiser *data, region_list *list);

/* The regions that one rank uses, so that they can be numbered in the order of the ranks before any is
 * written. */
typedef struct region_survey {
    bool has_call[DUMPI_LABEL_LIMIT];
    words names;
} region_survey;

/* On any thread. It reads the calls only if the trace's counts do not tell enough. The caller frees `names`.
 */
void regions_survey(region_survey *found, reader *from);
void regions_add(region_list *list, const region_survey *found);

/* Finds one rank's regions on any thread. One that the survey did not see, as in a running job, is added. */
typedef struct region_finder {
    region_list *list;
    const dumpi_trace *trace;
    symbols code;
    table by_key;
    const timeline_region *by_label[DUMPI_LABEL_LIMIT];
} region_finder;

void regions_begin_finding(region_finder *finder, region_list *list, const dumpi_trace *trace);
/* Of a call, or of a record that begins or ends a region. */
const timeline_region *regions_find(region_finder *finder, const dumpi_call *call);
void regions_end_finding(region_finder *finder);

#endif
