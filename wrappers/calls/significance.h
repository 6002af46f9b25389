/* The conditions and lengths that the schema names. Those for inputs go by what the tracer already knows,
 * since a handle may be invalid; they give -1 or false if that is nothing. */
#ifndef DUMPI_CALLS_SIGNIFICANCE_H
#define DUMPI_CALLS_SIGNIFICANCE_H

#include "support/basics.h"
#include <dumpi/call.h>
#include <mpi.h>

int own_rank(MPI_Comm comm);
int local_size(MPI_Comm comm);
/* The size of the group that a collective exchanges data with. */
int peers(MPI_Comm comm);
bool is_root(int root, MPI_Comm comm);
bool is_group_leader(int leader, MPI_Group group);
int cart_dimensions(MPI_Comm comm);
int in_degree(MPI_Comm comm);
int out_degree(MPI_Comm comm);

/* Whether this rank sends to the root, or receives from it. MPI_ROOT and MPI_PROC_NULL are negative. */
static inline bool has_own_part(const void *buffer, int root) {
    return root >= 0 && buffer != MPI_IN_PLACE;
}

static inline int64_t at_most(int64_t limit, int64_t count) {
    return count < limit ? count : limit;
}

int64_t sum_of(const int *numbers, int count);
int last_of(const int *numbers, int count);

/* The source that is known before a matched receive. `message` is an id. */
static inline int64_t matched_source(int64_t message) {
    enum { ID_MESSAGE_NO_PROC = 1 };
    return message == ID_MESSAGE_NO_PROC ? DUMPI_RANK_NULL : DUMPI_RANK_ANY;
}

/* These ask MPI, and so are only for the outputs of a call that has succeeded. */

typedef struct graph_extent {
    int nodes, edges;
} graph_extent;

typedef struct envelope {
    MPI_Count integers, addresses, large_counts, datatypes;
} envelope;

typedef struct category_extent {
    int cvars, pvars, categories, events;
} category_extent;

bool is_weighted(MPI_Comm comm);
graph_extent graph_size(MPI_Comm comm);
int graph_neighbors(MPI_Comm comm, int rank);
envelope envelope_of(MPI_Datatype type);
category_extent category_size(int category);

#endif
