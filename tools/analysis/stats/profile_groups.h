/* One rank's calls by communicator and region. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_GROUPS_H
#define DUMPI_ANALYSIS_STATS_PROFILE_GROUPS_H

#include "analysis/stats/profile.h"
#include "lib/symbols.h"

typedef struct grouping grouping;

/* NULL if `tables` asks for neither. */
grouping *grouping_begin(unsigned tables, const dumpi_trace *trace);
/* Names the groups, adds them to the profile of this one rank, and frees the grouping. Regions that are still
 * open end at `end_ns`. */
void grouping_end(grouping *groups, profile *part, symbols *known, int64_t end_ns);

/* Adds an MPI call. */
/* For every call, selected or not. A folded poll has no arguments, so its communicator is that of the polls
 * which it repeats. */
void grouping_follow_polls(grouping *groups, const dumpi_event *event);
void grouping_add_folded(grouping *groups, uint32_t thread, const dumpi_fold_part *part,
                         const profile_sums *sums);
void grouping_add_call(grouping *groups, const dumpi_event *event, const profile_sums *sums,
                       const profile_counters *counters);
/* Adds the bytes of an operation. */
void grouping_add_bytes(grouping *groups, const dumpi_operation *op, const profile_sums *sums);
/* Notes which regions an operation was posted in, in its `user_number`, which stays positive. */
void grouping_note_posted(grouping *groups, dumpi_operation *op);

/* Begins or ends a region. `ns` and `counters`, which may be empty, are of the record that does so. */
void grouping_add_region_edge(grouping *groups, const dumpi_call *call, int64_t ns, bool is_selected,
                              const profile_counters *counters);

#endif
