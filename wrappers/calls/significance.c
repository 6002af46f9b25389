#include "calls/significance.h"

#include "natives.h"
#include "objects/object.h"

static const comm_facts *facts_of(MPI_Comm comm) {
    static const comm_facts unknown = {
        .rank = MPI_UNDEFINED, .size = -1, .dimensions = -1, .in_degree = -1, .out_degree = -1};
    const object *known = object_known(DUMPI_KIND_COMM, HANDLE(comm));
    return known && known->has_facts ? &known->facts.comm : &unknown;
}

int own_rank(MPI_Comm comm) {
    return facts_of(comm)->rank;
}

int local_size(MPI_Comm comm) {
    return facts_of(comm)->size;
}

int peers(MPI_Comm comm) {
    const comm_facts *facts = facts_of(comm);
    return facts->remote_size ? facts->remote_size : facts->size;
}

bool is_root(int root, MPI_Comm comm) {
    const comm_facts *facts = facts_of(comm);
    return facts->size > 0 && root == (facts->remote_size ? MPI_ROOT : facts->rank);
}

bool is_group_leader(int leader, MPI_Group group) {
    const object *known = object_known(DUMPI_KIND_GROUP, HANDLE(group));
    int rank = MPI_UNDEFINED;
    return known && !known->is_predefined && !known->is_adopted &&
           PMPI_Group_rank(group, &rank) == MPI_SUCCESS && rank == leader;
}

int cart_dimensions(MPI_Comm comm) {
    return facts_of(comm)->dimensions;
}

int in_degree(MPI_Comm comm) {
    return facts_of(comm)->in_degree;
}

int out_degree(MPI_Comm comm) {
    return facts_of(comm)->out_degree;
}

int64_t sum_of(const int *numbers, int count) {
    if (count < 0 || (count > 0 && !numbers))
        return -1;
    int64_t sum = 0;
    for (int i = 0; i < count; i++) {
        if (numbers[i] < 0)
            return -1;
        sum += numbers[i];
    }
    return sum;
}

int last_of(const int *numbers, int count) {
    return count == 0 ? 0 : count > 0 && numbers ? numbers[count - 1] : -1;
}

bool is_weighted(MPI_Comm comm) {
    int sources, destinations, weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    return weighted != 0;
}

graph_extent graph_size(MPI_Comm comm) {
    graph_extent size = {-1, -1};
    PMPI_Graphdims_get(comm, &size.nodes, &size.edges);
    return size;
}

int graph_neighbors(MPI_Comm comm, int rank) {
    int count = -1;
    PMPI_Graph_neighbors_count(comm, rank, &count);
    return count;
}

/* An older library of the tracer's family may lack a function. The compiler takes none for NULL. */
__attribute__((unused)) static bool is_bound(any_function *volatile function) {
    return function != NULL;
}

/* The plain form refuses a type that was made with large counts. */
envelope envelope_of(MPI_Datatype type) {
    int combiner;
#ifdef HAVE_MPI_Type_get_envelope_c
    if (is_bound((any_function *)PMPI_Type_get_envelope_c)) {
        envelope size = {0};
        PMPI_Type_get_envelope_c(type, &size.integers, &size.addresses, &size.large_counts, &size.datatypes,
                                 &combiner);
        return size;
    }
#endif
    int integers = 0, addresses = 0, datatypes = 0;
    PMPI_Type_get_envelope(type, &integers, &addresses, &datatypes, &combiner);
    return (envelope){integers, addresses, 0, datatypes};
}

category_extent category_size(int category) {
    category_extent size = {0};
    int name_length = 0, description_length = 0;
    PMPI_T_category_get_info(category, NULL, &name_length, NULL, &description_length, &size.cvars,
                             &size.pvars, &size.categories);
#ifdef HAVE_MPI_T_category_get_num_events
    if (is_bound((any_function *)PMPI_T_category_get_num_events))
        PMPI_T_category_get_num_events(category, &size.events);
#endif
    return size;
}
