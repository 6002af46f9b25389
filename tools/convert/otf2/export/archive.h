/* An OTF2 archive while it is written: archive.c opens and closes it, events.c fills the locations, gaps.c
 * finds what they lack, and definitions.c numbers and declares what the events refer to. */
#ifndef DUMPI_CONVERT_OTF2_EXPORT_ARCHIVE_H
#define DUMPI_CONVERT_OTF2_EXPORT_ARCHIVE_H

#include "convert/otf2/export/library.h"
#include "convert/spans.h"
#include "lib/groups.h"

typedef struct archive_location {
    uint32_t rank, thread;
    uint64_t events;
} archive_location;

typedef struct archive_group {
    uint64_t *members;
    uint32_t count;
} archive_group;

/* Each list of members stands once. */
typedef struct archive_groups {
    ARRAY_OF(archive_group) list;
    table positions;
} archive_groups;

/* A property of a rank: a text, or a number of calls of one function. */
typedef struct archive_gap {
    uint32_t rank;
    char *property, *text;
    uint64_t calls;
} archive_gap;

typedef ARRAY_OF(archive_location) archive_locations;
typedef ARRAY_OF(archive_gap) archive_gaps;

typedef struct archive {
    timeline line;
    OTF2_Archive *files;
    char *own_directory; /* a worker's, whose archive only serves to write files of events */
    uint32_t size;       /* of the world */
    uint32_t doubts;     /* over any rank */
    int64_t end_ns;
    archive_locations locations;
    archive_gaps gaps;
    groups hosts;
    uint32_t *host_of; /* by rank: the position in `hosts` plus 1, or 0 */

    uint32_t *comms, *windows; /* OTF2's ids, by scope; ARCHIVE_NONE where members are unknown */
    archive_groups rank_groups;
    ARRAY_OF(const words *) metric_classes; /* the counters' names */
    OTF2_MetricRef *metrics;                /* for each rank of the timeline */

    table halves;
    uint64_t left_out; /* operations that OTF2 cannot describe */
} archive;

/* One rank while it is written. */
typedef struct archive_rank {
    const archive *whole;
    const timeline_rank *of;
    const dumpi_trace *trace;
    dumpi_error *error;
    archive_locations locations;
    archive_groups rank_groups; /* its events have these ids, which its definitions map to the archive's */
    archive_gaps gaps;
    uint64_t left_out;
    bool lacks_sends, lacks_receives, lacks_collectives;
    uint64_t calls[DUMPI_LABEL_LIMIT]; /* that have been written */
} archive_rank;

#define ARCHIVE_NONE OTF2_UNDEFINED_UINT32

enum { ARCHIVE_UNFINISHED, ARCHIVE_FOLDED, ARCHIVE_LONGEST }; /* the ids of the attributes */

static inline OTF2_LocationRef archive_location_id(uint32_t rank, uint32_t thread) {
    return (uint64_t)thread << 32 | rank;
}

void archive_enter(void *own, const span_edge *edge);
void archive_leave(void *own, const span_edge *edge);

/* After the rank's last event. */
void archive_find_gaps(archive_rank *to);
void archive_free_gaps(archive_gaps *gaps);

/* Numbers the scopes and the metrics. */
void archive_number_all(archive *to);
/* `scope` may be NULL. ARCHIVE_NONE unless it is of this kind and is declared. */
uint32_t archive_scope_id(const archive *to, const dumpi_scope *scope, dumpi_kind kind);
/* Whether its creation and destruction are events. */
bool archive_shows_life(const archive *to, const dumpi_scope *scope);
/* These take over the allocated list of world ranks. */
uint32_t archive_group_position(archive_groups *known, uint64_t *members, uint32_t count);
OTF2_GroupRef archive_group_id(archive *to, uint64_t *members, uint32_t count);
void archive_free_groups(archive_groups *known);
void archive_define_all(archive *to);
void archive_free_definitions(archive *to);

#endif
