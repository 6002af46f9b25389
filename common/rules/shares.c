#include "rules/shares.h"

/* One side's counts and datatypes. */
typedef struct amounts {
    number_list counts, types;
    bool is_vector;
} amounts;

typedef struct exchange {
    const collective_view *seen;
    share_list *lists;
    collective_sizes *found;
    uint32_t own, peers; /* the rank in its group, and the size of the group that it exchanges with */
    bool is_inter;
    amounts sides[2];
} exchange;

static amounts amounts_of(const collective_view *seen, dumpi_direction direction) {
    const dumpi_call *call = seen->call;
    unsigned count = seen->meaning->counts[direction];
    return (amounts){call_list(call, count), call_list(call, seen->meaning->types[direction]),
                     count != NO_PARAM && call->signature->params[count].shape != DUMPI_SHAPE_SCALAR};
}

static int64_t size_of(const exchange *work, int64_t type) {
    return work->seen->size_of_type(work->seen->context, type);
}

static int64_t known_size(const exchange *work, int64_t bytes) {
    work->found->is_unsized |= bytes == SIZE_UNKNOWN;
    return bytes == SIZE_UNKNOWN ? 0 : bytes;
}

static int64_t bytes_at(const exchange *work, const amounts *side, size_t index) {
    size_t at = side->is_vector ? index : 0;
    if (at >= side->counts.count)
        return SIZE_UNKNOWN;
    int64_t type = side->types.count ? side->types.items[at < side->types.count ? at : 0] : 0;
    return size_times(size_of(work, type), side->counts.items[at]);
}

static void set_total(const exchange *work, dumpi_direction direction, int64_t bytes) {
    work->found->bytes[direction] = known_size(work, bytes);
}

/* The same `bytes` for each of a range of peers, from or into one place in the buffer. */
static void share_alike(const exchange *work, dumpi_direction direction, uint32_t first, uint32_t count,
                        int64_t bytes) {
    work->lists[direction] = (share_list){.first = first, .count = count, .unit = known_size(work, bytes)};
    set_total(work, direction, bytes);
}

static int64_t sum_with_one_type(const exchange *work, share_list *shares, const amounts *side) {
    int64_t elements = 0, unit = size_of(work, side->types.count ? side->types.items[0] : 0);
    for (size_t i = 0; i < shares->count; i++)
        elements = size_plus(elements, size_times(1, side->counts.items[i]));
    int64_t total = size_times(unit, elements);
    if (total > 0) {
        shares->unit = unit;
        shares->counts = side->counts.items;
    }
    return total;
}

static int64_t sum_with_types(const exchange *work, share_list *shares, const amounts *side) {
    int64_t *sizes = work->seen->room_for_sizes(work->seen->context, shares->count), total = 0;
    if (!sizes)
        return SIZE_UNKNOWN;
    for (size_t i = 0; i < shares->count; i++) {
        sizes[i] = known_size(work, bytes_at(work, side, i));
        total = size_plus(total, sizes[i]);
    }
    *shares = (share_list){.count = shares->count, .unit = 1, .counts = sizes, .owns_counts = true};
    return total;
}

/* A block of its own for each of `count` peers. sst-dumpi's vectors on intercommunicators have wrong lengths.
 */
static void share_blocks(const exchange *work, dumpi_direction direction, uint32_t count,
                         const amounts *side) {
    share_list *shares = &work->lists[direction];
    *shares = (share_list){.count = count};
    int64_t total = SIZE_UNKNOWN;
    if (!side->is_vector) {
        total = size_times(bytes_at(work, side, 0), count);
        shares->unit = total > 0 ? total / count : 0;
    } else if (side->counts.count >= count) {
        total = side->types.count > 1 ? sum_with_types(work, shares, side)
                                      : sum_with_one_type(work, shares, side);
    }
    set_total(work, direction, total);
}

/* With MPI_IN_PLACE only the other side says how large the rank's own block is. sst-dumpi does not record
 * that constant, but the two must agree anyway. */
static int64_t own_block(const exchange *work, dumpi_direction direction) {
    const amounts *side = &work->sides[direction];
    if (!work->is_inter && (!side->counts.count || work->seen->is_classic))
        return bytes_at(work, &work->sides[!direction], work->own);
    return bytes_at(work, side, 0);
}

static void share_rooted(const exchange *work, dumpi_pattern pattern) {
    int32_t root = work->seen->root;
    bool is_root = root == DUMPI_RANK_ROOT || (!work->is_inter && root == (int32_t)work->own);
    bool fans_out = pattern == DUMPI_PATTERN_BROADCAST || pattern == DUMPI_PATTERN_SCATTER,
         has_blocks = pattern == DUMPI_PATTERN_GATHER || pattern == DUMPI_PATTERN_SCATTER;
    dumpi_direction at_root = fans_out ? DUMPI_OUTWARD : DUMPI_INWARD;
    if (is_root && has_blocks)
        share_blocks(work, at_root, work->peers, &work->sides[at_root]);
    else if (is_root)
        share_alike(work, at_root, 0, work->peers, bytes_at(work, &work->sides[at_root], 0));
    if (root >= 0)
        share_alike(work, !at_root, (uint32_t)root, 1,
                    is_root && has_blocks ? own_block(work, !at_root)
                                          : bytes_at(work, &work->sides[!at_root], 0));
    /* The root of a broadcast has one buffer, and keeps it. */
    if (is_root && root >= 0 && pattern == DUMPI_PATTERN_BROADCAST) {
        work->lists[DUMPI_INWARD].count = 0;
        work->found->bytes[DUMPI_INWARD] = 0;
        work->lists[DUMPI_OUTWARD].skipped = work->own + 1;
        work->lists[DUMPI_OUTWARD].count--;
    }
    work->found->is_dense = is_root && !fans_out;
}

static void share_all_to_all(const exchange *work) {
    const amounts *sent = &work->sides[DUMPI_OUTWARD];
    bool is_in_place =
        !sent->counts.count ||
        (work->seen->is_classic && (!sent->is_vector || !sent->types.count ||
                                    (sent->types.count == 1 && sent->types.items[0] == DATATYPE_NULL)));
    share_blocks(work, DUMPI_OUTWARD, work->peers,
                 is_in_place && !work->is_inter ? &work->sides[DUMPI_INWARD] : sent);
    share_blocks(work, DUMPI_INWARD, work->peers, &work->sides[DUMPI_INWARD]);
}

/* Between two groups, only the other one knows how it divides the result. */
static void share_reduce_scatter(const exchange *work) {
    const amounts *side = &work->sides[DUMPI_INWARD];
    share_blocks(work, DUMPI_OUTWARD, work->seen->size, side);
    if (work->is_inter) {
        int64_t total = work->found->bytes[DUMPI_OUTWARD];
        work->lists[DUMPI_OUTWARD] = (share_list){.count = work->peers, .unit = total / work->peers};
        work->found->is_inexact = side->is_vector;
    }
    share_alike(work, DUMPI_INWARD, 0, work->peers, bytes_at(work, side, work->own));
}

static void share_among_all(const exchange *work, dumpi_pattern pattern) {
    int64_t bytes = pattern == DUMPI_PATTERN_BARRIER ? 0 : bytes_at(work, &work->sides[DUMPI_INWARD], 0);
    uint32_t others = pattern == DUMPI_PATTERN_EXSCAN;
    work->found->is_dense = true;
    switch (pattern) {
    case DUMPI_PATTERN_ALLGATHER:
        share_alike(work, DUMPI_OUTWARD, 0, work->peers, own_block(work, DUMPI_OUTWARD));
        share_blocks(work, DUMPI_INWARD, work->peers, &work->sides[DUMPI_INWARD]);
        break;
    case DUMPI_PATTERN_ALLTOALL:
        share_all_to_all(work);
        break;
    case DUMPI_PATTERN_REDUCE_SCATTER:
        share_reduce_scatter(work);
        break;
    case DUMPI_PATTERN_SCAN:
    case DUMPI_PATTERN_EXSCAN:
        share_alike(work, DUMPI_OUTWARD, work->own + others,
                    work->is_inter ? 0 : work->peers - work->own - others, bytes);
        share_alike(work, DUMPI_INWARD, 0, work->is_inter ? 0 : work->own + 1 - others,
                    others && !work->own ? 0 : bytes);
        work->found->is_dense = work->own + 1 == work->peers;
        break;
    default:
        share_alike(work, DUMPI_OUTWARD, 0, work->peers, bytes);
        share_alike(work, DUMPI_INWARD, 0, work->peers, bytes);
    }
}

/* Nothing moves to or from MPI_PROC_NULL at the edge of a grid. */
static void leave_out_nobody(const exchange *work, dumpi_direction direction) {
    const share_list *shares = &work->lists[direction];
    int64_t total = 0;
    for (size_t i = 0; i < shares->count; i++)
        total = size_plus(total, shares->peers[i] == DUMPI_RANK_NULL ? 0 : share_bytes(shares, i));
    set_total(work, direction, total);
}

static void share_among_neighbours(const exchange *work, dumpi_direction direction) {
    const amounts *side = &work->sides[direction];
    const int32_t *neighbours = work->seen->neighbours[direction];
    if (!neighbours && !side->is_vector) {
        work->found->is_unsized = true;
        return;
    }
    uint32_t count = (uint32_t)(neighbours ? work->seen->degrees[direction] : side->counts.count);
    bool is_one_block =
        direction == DUMPI_OUTWARD && work->seen->call->signature->pattern == DUMPI_PATTERN_ALLGATHER;
    if (is_one_block)
        share_alike(work, direction, 0, count, bytes_at(work, side, 0));
    else
        share_blocks(work, direction, count, side);
    share_list *shares = &work->lists[direction];
    shares->hides_peers = !neighbours || (work->seen->is_unordered && side->is_vector && count > 1);
    work->found->is_inexact |= shares->hides_peers;
    if (shares->hides_peers)
        return;
    shares->peers = neighbours;
    if (!is_one_block)
        leave_out_nobody(work, direction);
}

static bool needs_every_peer(const share_list *inward) {
    for (size_t i = 0; inward->counts && i < inward->count; i++)
        if (!inward->counts[i])
            return false;
    return inward->unit > 0;
}

/* With no communicator, only a plain count tells anything. */
static void measure_alone(const exchange *work) {
    uint8_t pattern = work->seen->call->signature->pattern;
    if (pattern == DUMPI_PATTERN_ALLREDUCE) {
        set_total(work, DUMPI_OUTWARD, bytes_at(work, &work->sides[DUMPI_OUTWARD], 0));
        work->found->bytes[DUMPI_INWARD] = work->found->bytes[DUMPI_OUTWARD];
    } else if (pattern != DUMPI_PATTERN_BARRIER) {
        work->found->is_unsized = true;
    }
}

collective_sizes shares_find(const collective_view *seen, share_list *lists) {
    const dumpi_signature *signature = seen->call->signature;
    collective_sizes found = {0};
    exchange work = {seen,
                     lists,
                     &found,
                     seen->own,
                     seen->remote_size ? seen->remote_size : seen->size,
                     seen->remote_size > 0,
                     {amounts_of(seen, DUMPI_OUTWARD), amounts_of(seen, DUMPI_INWARD)}};
    if (!seen->size) {
        measure_alone(&work);
        return found;
    }
    if (signature->role == DUMPI_ROLE_NEIGHBOR) {
        share_among_neighbours(&work, DUMPI_OUTWARD);
        share_among_neighbours(&work, DUMPI_INWARD);
    } else if (seen->meaning->root != NO_PARAM) {
        share_rooted(&work, signature->pattern);
    } else {
        share_among_all(&work, signature->pattern);
    }
    /* One group of an intercommunicator need not wait for its own members. */
    found.is_dense &= !work.is_inter &&
                      (signature->pattern == DUMPI_PATTERN_BARRIER || needs_every_peer(&lists[DUMPI_INWARD]));
    return found;
}
