/* One rank's costs by path, as they are taken from its sums while its trace is open. */
#ifndef DUMPI_ANALYSIS_COMPARE_RANK_PATHS_H
#define DUMPI_ANALYSIS_COMPARE_RANK_PATHS_H

#include "analysis/compare/costs.h"

typedef struct rank_path {
    const dumpi_signature *signature;
    uint32_t node; /* in the rank's tree */
    uint32_t path;
    uint64_t site;
    uint64_t code; /* a hash of its frames' link-time addresses, which all ranks share */
    costs sums;
    int64_t shortest_ns; /* of one call, or -1 */
} rank_path;

typedef struct rank_paths {
    size_t count;
    rank_path items[];
} rank_paths;

/* For a profile_observer; the result is a rank_paths. */
void *rank_paths_read(const void *context, const struct path_sums *sums, call_tree_source *from);

/* Moves the rank's time between polls from the computing to the polls. */
void rank_paths_charge_idling(rank_paths *all, int64_t idle_ns);

#endif
