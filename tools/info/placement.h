/* Where a run's ranks were allowed to run, by host. Start from {0}. */
#ifndef DUMPI_INFO_PLACEMENT_H
#define DUMPI_INFO_PLACEMENT_H

#include "frame/groups.h"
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

typedef struct placement {
    groups hosts;
    ARRAY_OF(host_placement) details; /* parallel to the hosts */
    ARRAY_OF(shared_cores) shared;    /* set by placement_find_shared() */
} placement;

void placement_add(placement *all, uint32_t rank, const dumpi_trace *trace);
void placement_find_shared(placement *all);
void placement_free(placement *all);

#endif
