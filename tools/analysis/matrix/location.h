/* Which ranks share a host or a NUMA node. Start from {0}. */
#ifndef DUMPI_ANALYSIS_MATRIX_LOCATION_H
#define DUMPI_ANALYSIS_MATRIX_LOCATION_H

#include "lib/table.h"
#include <dumpi/reader.h>

typedef struct location {
    uint32_t rank;
    bool has_host, has_placement;
    int32_t numa;   /* -1 unless the rank may run on only one */
    table_key host; /* of its name */
} location;

/* By rising rank. */
typedef ARRAY_OF(location) locations;

location location_of(uint32_t rank, const dumpi_trace *trace);

/* NULL if the rank is not there. */
const location *locations_find(const locations *all, uint32_t rank);

#endif
