#include "resolve/atlas/topology.h"

enum { MOST_DIMENSIONS = 64 };

static topology *new_topology(memory_pool *memory, size_t outward, size_t inward, size_t dimensions) {
    size_t size = sizeof(topology) + (outward + inward + 2 * dimensions) * sizeof(int32_t);
    topology *shape = pool_take(memory, 1, size);
    *shape = (topology){size, dimensions, {outward, inward}, false};
    return shape;
}

static const int32_t *extents_of(const topology *grid) {
    return grid->numbers + 4 * grid->dimensions;
}

static int32_t step(int64_t rank, int64_t stride, int64_t extent, bool wraps, int64_t by) {
    int64_t here = rank / stride % extent, there = here + by;
    if (!wraps && (there < 0 || there >= extent))
        return DUMPI_RANK_NULL;
    return (int32_t)(rank + ((there + extent) % extent - here) * stride);
}

static topology *make_grid(memory_pool *memory, number_list extents, const int64_t *periods, placing place) {
    int64_t stride = place.scope->shown.sizes[0], left = stride;
    for (size_t i = 0; i < extents.count; i++) {
        if (extents.items[i] < 1 || left % extents.items[i])
            return NULL;
        left /= extents.items[i];
    }
    if (left != 1)
        return NULL;
    size_t count = extents.count;
    topology *grid = new_topology(memory, 2 * count, 2 * count, count);
    for (size_t i = 0; i < count; i++) {
        stride /= extents.items[i];
        for (size_t up = 0; up < 2; up++)
            grid->numbers[2 * i + up] = grid->numbers[2 * (count + i) + up] =
                step(place.rank, stride, extents.items[i], periods[i], up ? 1 : -1);
        grid->numbers[4 * count + i] = (int32_t)extents.items[i];
        grid->numbers[5 * count + i] = periods[i] != 0;
    }
    return grid;
}

static topology *make_subgrid(memory_pool *memory, const dumpi_call *call, placing place,
                              const topology *whole) {
    number_list remain = call_list_named(call, "remain_dims");
    if (!whole || remain.count != whole->dimensions || remain.count > MOST_DIMENSIONS)
        return NULL;
    int64_t extents[MOST_DIMENSIONS], periods[MOST_DIMENSIONS];
    size_t count = 0;
    for (size_t i = 0; i < remain.count; i++) {
        extents[count] = extents_of(whole)[i];
        periods[count] = extents_of(whole)[whole->dimensions + i];
        count += remain.items[i] != 0;
    }
    return make_grid(memory, (number_list){extents, count}, periods, place);
}

int64_t topology_subgrid_of(const topology *grid, const dumpi_call *call, int64_t rank) {
    number_list remain = call_list_named(call, "remain_dims");
    if (!grid || remain.count != grid->dimensions)
        return -1;
    int64_t first = 0, stride = 1;
    for (size_t i = remain.count; i-- > 0; stride *= extents_of(grid)[i])
        first += remain.items[i] ? 0 : rank / stride % extents_of(grid)[i] * stride;
    return first;
}

static topology *make_listed(memory_pool *memory, number_list outward, number_list inward) {
    topology *shape = new_topology(memory, outward.count, inward.count, 0);
    for (size_t i = 0; i < outward.count; i++)
        shape->numbers[i] = (int32_t)outward.items[i];
    for (size_t i = 0; i < inward.count; i++)
        shape->numbers[outward.count + i] = (int32_t)inward.items[i];
    return shape;
}

static topology *make_graph(memory_pool *memory, const dumpi_call *call, placing place) {
    number_list index = call_list_named(call, "index"), edges = call_list_named(call, "edges");
    if (!index.items || (size_t)place.rank >= index.count)
        return NULL;
    uint64_t first = place.rank ? (uint64_t)index.items[place.rank - 1] : 0,
             end = (uint64_t)index.items[place.rank];
    if (first > end || end > edges.count)
        return NULL;
    number_list own = first < end && edges.items ? (number_list){edges.items + first, (size_t)(end - first)}
                                                 : (number_list){0};
    return make_listed(memory, own, own);
}

/* A report may have been given less room than there are neighbours. */
static topology *make_adjacent(memory_pool *memory, const dumpi_call *call, const topology *known) {
    number_list outward = call_list_named(call, "destinations"), inward = call_list_named(call, "sources");
    if (known &&
        (outward.count < known->degrees[DUMPI_OUTWARD] || inward.count < known->degrees[DUMPI_INWARD]))
        return NULL;
    return make_listed(memory, outward, inward);
}

static size_t first_edge_from(const scope_data *scope, size_t list, int64_t rank) {
    size_t low = 0, high = scope->edges[list].count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scope->edges[list].items[middle].from < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static topology *make_from_edges(memory_pool *memory, placing place) {
    const scope_data *scope = place.scope;
    if (scope->edge_givers != scope_total(scope))
        return NULL;
    size_t firsts[2], degrees[2];
    for (size_t list = 0; list < 2; list++) {
        firsts[list] = first_edge_from(scope, list, place.rank);
        degrees[list] = first_edge_from(scope, list, place.rank + 1) - firsts[list];
    }
    topology *shape = new_topology(memory, degrees[0], degrees[1], 0);
    shape->is_unordered = true;
    int32_t *next = shape->numbers;
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < degrees[list]; i++)
            *next++ = scope->edges[list].items[firsts[list] + i].to;
    return shape;
}

/* If the library reordered the ranks, the rank stands for another node than the one that it described. */
static bool has_kept_rank(placing place) {
    const scope_data *parent = place.scope->parent;
    return parent && dumpi_scope_member(&parent->shown, 0, place.rank) ==
                         dumpi_scope_member(&place.scope->shown, 0, place.rank);
}

topology *topology_of_call(memory_pool *memory, const dumpi_call *call, placing place,
                           const topology *parent) {
    const dumpi_signature *signature = call->signature;
    switch (signature->pattern) {
    case DUMPI_PATTERN_COPY:
        return parent ? pool_copy(memory, parent, 1, parent->size) : NULL;
    case DUMPI_PATTERN_GRID: {
        number_list extents = call_list_named(call, "dims"), periods = call_list_named(call, "periods");
        return periods.count == extents.count ? make_grid(memory, extents, periods.items, place) : NULL;
    }
    case DUMPI_PATTERN_SUBGRID:
        return make_subgrid(memory, call, place, parent);
    case DUMPI_PATTERN_GRAPH:
        return make_graph(memory, call, place);
    case DUMPI_PATTERN_ADJACENT:
        if (signature->role != DUMPI_ROLE_CONSTRUCTOR)
            return make_adjacent(memory, call, parent);
        return !call_number_named(call, "reorder", 0) || has_kept_rank(place)
                   ? make_adjacent(memory, call, NULL)
                   : NULL;
    default:
        return make_from_edges(memory, place);
    }
}
