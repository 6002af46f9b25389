/* Which ranks share a host or a NUMA node. Start from {0}. */
#ifndef DUMPI_ANALYSIS_MATRIX_LOCATION_H
#define DUMPI_ANALYSIS_MATRIX_LOCATION_H

#include "lib/memory.h"
#include <dumpi/reader.h>

typedef struct location {
    uint32_t rank;
    bool has_host, has_placement;
    int32_t numa;    /* -1 unless the rank may run on only one */
    int64_t host[2]; /* stands for the name */
} location;

/* By rising rank. */
typedef ARRAY_OF(location) locations;

location location_of(uint32_t rank, const dumpi_trace *trace);

static inline bool locations_share_host(const location *one, const location *other) {
    return one->host[0] == other->host[0] && one->host[1] == other->host[1];
}

/* NULL if the rank is not there. */
const location *locations_find(const locations *all, uint32_t rank);

#endif
