/* Where a run's ranks were allowed to run, by host. Start from {0}. */
#ifndef DUMPI_INSPECT_INFO_PLACEMENT_H
#define DUMPI_INSPECT_INFO_PLACEMENT_H

#include "lib/groups.h"
#include <dumpi/reader.h>

typedef struct binding {
    uint32_t rank;
    ranges cores;
} binding;

typedef struct host_placement {
    ARRAY_OF(binding) bound;
    ranges unbound;                     /* ranks */
    ranges cores, packages, numa_nodes; /* of the bound ranks together */
    size_t clock_sample_count;          /* of its first rank */
    dumpi_clock_sample clock_samples[2];
} host_placement;

/* Bound ranks that may all run on each of these cores. */
typedef struct shared_cores {
    const char *host;
    ranges ranks, cores;
} shared_cores;

/* What one trace says. */
typedef struct rank_placement {
    char *host;
    bool is_known, is_bound;
    ranges cores, packages, numa_nodes;
    size_t clock_sample_count;
    dumpi_clock_sample clock_samples[2];
} rank_placement;

rank_placement placement_of(const dumpi_trace *trace);
void placement_free_rank(rank_placement *own);

typedef struct placement {
    groups hosts;
    ARRAY_OF(host_placement) details; /* parallel to the hosts */
    ARRAY_OF(shared_cores) shared;    /* set by placement_find_shared() */
} placement;

void placement_add(placement *all, uint32_t rank, const rank_placement *own);
void placement_find_shared(placement *all);
void placement_free(placement *all);

#endif
