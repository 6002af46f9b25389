/* An OTF2 archive while it is written: archive.c opens and closes it, events.c fills the locations, and
 * definitions.c numbers and declares what the events refer to. */
#ifndef DUMPI_CONVERT_OTF2_ARCHIVE_H
#define DUMPI_CONVERT_OTF2_ARCHIVE_H

#include "convert/otf2/library.h"
#include "convert/timeline.h"
#include "frame/groups.h"

typedef struct archive_location {
    uint32_t rank, thread;
    uint64_t events;
} archive_location;

typedef struct archive_group {
    uint64_t *members;
    uint32_t count;
} archive_group;

typedef struct archive {
    timeline line;
    OTF2_Archive *files;
    uint32_t size;   /* of the world */
    uint32_t doubts; /* over any rank */
    ARRAY_OF(archive_location) locations;
    groups hosts;
    uint32_t *host_of; /* by rank: the position in `hosts` plus 1, or 0 */

    uint32_t *comms, *windows; /* OTF2's ids, by scope; ARCHIVE_NONE where members are unknown */
    ARRAY_OF(archive_group) rank_groups;
    table group_ids;
    ARRAY_OF(words) metric_classes; /* the counters' names */
    OTF2_MetricRef metric;          /* of the current rank */

    table halves;      /* by rank and id, operations whose partner is outside the selected times */
    uint64_t left_out; /* operations that OTF2 cannot describe */
} archive;

#define ARCHIVE_NONE OTF2_UNDEFINED_UINT32

static inline OTF2_LocationRef archive_location_id(uint32_t rank, uint32_t thread) {
    return (uint64_t)thread << 32 | rank;
}

void archive_enter(void *self, const span_edge *edge);
void archive_leave(void *self, const span_edge *edge);

void archive_number_scopes(archive *to);
/* `scope` may be NULL. ARCHIVE_NONE unless it is of this kind and is declared. */
uint32_t archive_scope_id(const archive *to, const dumpi_scope *scope, dumpi_kind kind);
/* Whether its creation and destruction are events. */
bool archive_shows_life(const archive *to, const dumpi_scope *scope);
/* Takes over the allocated list of world ranks. */
OTF2_GroupRef archive_group_id(archive *to, uint64_t *members, uint32_t count);
OTF2_MetricRef archive_metric_id(archive *to, const dumpi_trace_info *about);
void archive_define_all(archive *to);
void archive_free_definitions(archive *to);

#endif
