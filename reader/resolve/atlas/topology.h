/* One rank's neighbours in a communicator, in MPI's order. */
#ifndef DUMPI_RESOLVE_TOPOLOGY_H
#define DUMPI_RESOLVE_TOPOLOGY_H

#include "resolve/atlas/atlas.h"

/* One block of its pool. */
typedef struct topology {
    size_t size;       /* of the block */
    size_t dimensions; /* of a grid */
    size_t degrees[2]; /* by direction */
    bool is_unordered; /* the MPI library chose the order, and the trace does not tell it */
    int32_t numbers[]; /* the outward neighbours, the inward ones, a grid's extents, its periods */
} topology;

static inline const int32_t *topology_neighbours(const topology *shape, dumpi_direction direction) {
    return shape->numbers + (direction == DUMPI_INWARD ? shape->degrees[DUMPI_OUTWARD] : 0);
}

/* The topology that a call makes or reports for the rank at `place`, or NULL. `parent` is that of the
 * communicator that the call is made on, or NULL. */
topology *topology_of_call(memory_pool *memory, const dumpi_call *call, placing place,
                           const topology *parent);

/* Which of the grids that MPI_Cart_sub makes a rank of `grid` belongs to; -1 if that is unknown. */
int64_t topology_subgrid_of(const topology *grid, const dumpi_call *call, int64_t rank);

#endif
