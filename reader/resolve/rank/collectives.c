/* A rank's part in a collective: its place in the order, its root, and what it owes each peer. */
#include "resolve/rank/rank_reader.h"

enum { LAST_PREDEFINED_OP = 13, DATATYPE_NULL = 1 };

/* One side's counts and datatypes. */
typedef struct amounts {
    number_list counts, types;
    bool is_vector;
} amounts;

typedef struct exchange {
    rank_reader *rank;
    operation *op;
    uint32_t own, peers; /* the rank in its group, and the size of the group that it exchanges with */
    bool is_inter;
    amounts sides[2];
} exchange;

static amounts amounts_of(const rank_reader *rank, dumpi_direction direction) {
    const dumpi_call *call = rank->call;
    unsigned count = rank->meaning->counts[direction];
    return (amounts){call_list(call, count), call_list(call, rank->meaning->types[direction]),
                     count != NO_PARAM && call->signature->params[count].shape != DUMPI_SHAPE_SCALAR};
}

static int64_t bytes_at(const exchange *work, const amounts *side, size_t index) {
    size_t at = side->is_vector ? index : 0;
    if (at >= side->counts.count)
        return SIZE_UNKNOWN;
    int64_t type = side->types.count ? side->types.items[at < side->types.count ? at : 0] : 0;
    return size_times(type_sizes_recall(&work->rank->types, type), side->counts.items[at]);
}

static void set_total(const exchange *work, dumpi_direction direction, int64_t bytes) {
    dumpi_operation *shown = &work->op->shown;
    *(direction == DUMPI_OUTWARD ? &shown->sent_bytes : &shown->received_bytes) =
        operation_size(work->op, bytes);
}

/* The same `bytes` for each of a range of peers, from or into one place in the buffer. */
static void share_alike(const exchange *work, dumpi_direction direction, uint32_t first, uint32_t count,
                        int64_t bytes) {
    work->op->shares[direction] =
        (share_list){.first = first, .count = count, .unit = operation_size(work->op, bytes)};
    set_total(work, direction, bytes);
}

static int64_t sum_with_one_type(const exchange *work, share_list *shares, const amounts *side) {
    int64_t elements = 0,
            unit = type_sizes_of(&work->rank->types, side->types.count ? side->types.items[0] : 0);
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
    int64_t *sizes = pool_take(rank_memory(work->rank), shares->count, sizeof *sizes), total = 0;
    for (size_t i = 0; i < shares->count; i++) {
        sizes[i] = operation_size(work->op, bytes_at(work, side, i));
        total = size_plus(total, sizes[i]);
    }
    *shares = (share_list){.count = shares->count, .unit = 1, .counts = sizes, .owns_counts = true};
    return total;
}

/* A block of its own for each of `count` peers. sst-dumpi's vectors on intercommunicators have wrong lengths.
 */
static void share_blocks(const exchange *work, dumpi_direction direction, uint32_t count,
                         const amounts *side) {
    share_list *shares = &work->op->shares[direction];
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
    if (!work->is_inter && (!side->counts.count || work->rank->is_classic))
        return bytes_at(work, &work->sides[!direction], work->own);
    return bytes_at(work, side, 0);
}

static void share_rooted(const exchange *work, dumpi_pattern pattern) {
    int32_t root = work->op->shown.scope_peer;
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
        work->op->shares[DUMPI_INWARD].count = 0;
        work->op->shown.received_bytes = 0;
        work->op->shares[DUMPI_OUTWARD].skipped = work->own + 1;
        work->op->shares[DUMPI_OUTWARD].count--;
    }
    work->op->is_dense = is_root && !fans_out;
}

static void share_all_to_all(const exchange *work) {
    const amounts *sent = &work->sides[DUMPI_OUTWARD];
    bool is_in_place =
        !sent->counts.count ||
        (work->rank->is_classic && (!sent->is_vector || !sent->types.count ||
                                    (sent->types.count == 1 && sent->types.items[0] == DATATYPE_NULL)));
    share_blocks(work, DUMPI_OUTWARD, work->peers,
                 is_in_place && !work->is_inter ? &work->sides[DUMPI_INWARD] : sent);
    share_blocks(work, DUMPI_INWARD, work->peers, &work->sides[DUMPI_INWARD]);
}

/* Between two groups, only the other one knows how it divides the result. */
static void share_reduce_scatter(const exchange *work) {
    const amounts *side = &work->sides[DUMPI_INWARD];
    operation *op = work->op;
    share_blocks(work, DUMPI_OUTWARD, op->shown.scope->sizes[op->shown.side], side);
    if (work->is_inter) {
        int64_t total = op->shown.sent_bytes;
        op->shares[DUMPI_OUTWARD] = (share_list){.count = work->peers, .unit = total / work->peers};
        op->is_inexact = side->is_vector;
    }
    share_alike(work, DUMPI_INWARD, 0, work->peers, bytes_at(work, side, work->own));
}

static void share_among_all(const exchange *work, dumpi_pattern pattern) {
    int64_t bytes = pattern == DUMPI_PATTERN_BARRIER ? 0 : bytes_at(work, &work->sides[DUMPI_INWARD], 0);
    uint32_t others = pattern == DUMPI_PATTERN_EXSCAN;
    work->op->is_dense = true;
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
        work->op->is_dense = work->own + 1 == work->peers;
        break;
    default:
        share_alike(work, DUMPI_OUTWARD, 0, work->peers, bytes);
        share_alike(work, DUMPI_INWARD, 0, work->peers, bytes);
    }
}

/* Nothing moves to or from MPI_PROC_NULL at the edge of a grid. */
static void leave_out_nobody(const exchange *work, dumpi_direction direction) {
    const share_list *shares = &work->op->shares[direction];
    int64_t total = 0;
    for (size_t i = 0; i < shares->count; i++)
        total = size_plus(total, shares->peers[i] == DUMPI_RANK_NULL ? 0 : share_bytes(shares, i));
    set_total(work, direction, total);
}

static void share_among_neighbours(const exchange *work, const topology *shape, dumpi_direction direction) {
    operation *op = work->op;
    const amounts *side = &work->sides[direction];
    if (!shape && !side->is_vector) {
        op->shown.flags |= DUMPI_OPERATION_SIZE_UNKNOWN;
        return;
    }
    uint32_t count = (uint32_t)(shape ? shape->degrees[direction] : side->counts.count);
    bool is_one_block = direction == DUMPI_OUTWARD && op->shown.origin->pattern == DUMPI_PATTERN_ALLGATHER;
    if (is_one_block)
        share_alike(work, direction, 0, count, bytes_at(work, side, 0));
    else
        share_blocks(work, direction, count, side);
    share_list *shares = &op->shares[direction];
    shares->hides_peers = !shape || (shape->is_unordered && side->is_vector && count > 1);
    op->is_inexact |= shares->hides_peers;
    if (shares->hides_peers)
        return;
    shares->peers = topology_neighbours(shape, direction);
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
static void measure_alone(exchange *work) {
    operation *op = work->op;
    uint8_t pattern = op->shown.origin->pattern;
    if (pattern == DUMPI_PATTERN_ALLREDUCE) {
        set_total(work, DUMPI_OUTWARD, bytes_at(work, &work->sides[DUMPI_OUTWARD], 0));
        op->shown.received_bytes = op->shown.sent_bytes;
    } else if (pattern != DUMPI_PATTERN_BARRIER) {
        op->shown.flags |= DUMPI_OPERATION_SIZE_UNKNOWN;
    }
}

static void measure(rank_reader *rank, operation *op) {
    const dumpi_signature *origin = op->shown.origin;
    const dumpi_scope *scope = op->shown.scope;
    exchange work = {rank, op, .sides = {amounts_of(rank, DUMPI_OUTWARD), amounts_of(rank, DUMPI_INWARD)}};
    if (!scope) {
        measure_alone(&work);
        return;
    }
    work.own = (uint32_t)op->shown.scope_rank;
    work.peers = scope->sizes[scope_peer_side(scope, op->shown.side)];
    work.is_inter = scope->sizes[1];
    operation_add_shares(op);
    if (origin->role == DUMPI_ROLE_NEIGHBOR) {
        share_among_neighbours(&work, rank->subject->shape, DUMPI_OUTWARD);
        share_among_neighbours(&work, rank->subject->shape, DUMPI_INWARD);
    } else if (rank->meaning->root != NO_PARAM) {
        share_rooted(&work, origin->pattern);
    } else {
        share_among_all(&work, origin->pattern);
    }
    /* One group of an intercommunicator need not wait for its own members. */
    op->is_dense &= !work.is_inter &&
                    (origin->pattern == DUMPI_PATTERN_BARRIER || needs_every_peer(&op->shares[DUMPI_INWARD]));
}

static void find_root(operation *op, int64_t root) {
    dumpi_operation *shown = &op->shown;
    if (root == DUMPI_RANK_ROOT || root == DUMPI_RANK_NULL) {
        shown->scope_peer = (int32_t)root;
        shown->peer = root == DUMPI_RANK_ROOT ? shown->rank : DUMPI_RANK_NULL;
    } else if (!operation_aim(op, root)) {
        shown->peer = shown->scope_peer = DUMPI_RANK_UNKNOWN;
    }
    shown->doubts = 0;
}

static operation *take_turn(rank_reader *rank, const membership *made) {
    const dumpi_signature *signature = rank->call->signature;
    membership *subject = rank->subject;
    operation *op = rank_new_operation(rank, DUMPI_OPERATION_COLLECTIVE);
    if (!(signature->flags & DUMPI_SIGNATURE_COLLECTIVE)) {
        rank_place(op, made ? made : &rank->nowhere);
        op->series = SERIES_FOUNDING;
        /* A rank that is not in the group takes no part. */
        if (call_number(rank->call, rank->meaning->made, 0) == DUMPI_ID_COMM_NULL)
            operation_void(op, DUMPI_OUTCOME_PENDING);
        return op;
    }
    op->series = SERIES_USUAL;
    op->shown.sequence = rank->lost.collectives ? -1 : subject->collectives;
    subject->collectives += subject->collectives >= 0 && !rank_call_was_refused(rank);
    if (rank->meaning->root != NO_PARAM)
        find_root(op, call_number(rank->call, rank->meaning->root, DUMPI_VALUE_UNDEFINED));
    return op;
}

/* Making a persistent collective is a collective call. Its starts then have an order of their own. */
static operation *set_up(rank_reader *rank, operation *setup) {
    operation *model = rank_new_operation(rank, DUMPI_OPERATION_COLLECTIVE);
    model->shown = setup->shown;
    model->series = setup->shown.sequence < 0 ? SERIES_UNKNOWN : setup->shown.sequence;
    model->shown.sequence = 0;
    setup->shown.flags |= DUMPI_OPERATION_SETUP;
    requests_dispatch(rank, setup);
    return model;
}

void collectives_enter(rank_reader *rank, const membership *made) {
    const dumpi_signature *signature = rank->call->signature;
    operation *op = take_turn(rank, made);
    if (signature->flags & DUMPI_SIGNATURE_PERSISTENT)
        op = set_up(rank, op);
    int64_t reduction = call_number(rank->call, rank->meaning->op, 0);
    op->reduction = reduction > 0 && reduction <= LAST_PREDEFINED_OP ? (uint8_t)reduction : 0;
    if (signature->role == DUMPI_ROLE_COLLECTIVE || signature->role == DUMPI_ROLE_NEIGHBOR) {
        if (!rank_call_was_refused(rank))
            measure(rank, op);
    } else if (signature->role == DUMPI_ROLE_IO && signature->pattern) {
        op->shown.file_bytes = operation_size(op, rank_bytes(rank, DUMPI_OUTWARD));
    } else if (signature->role == DUMPI_ROLE_CONSTRUCTOR) {
        op->is_dense = true;
    }
    requests_dispatch(rank, op);
    if (call_is_unfinished(rank->call) || rank->call->error_class)
        return;
    if (signature->role == DUMPI_ROLE_EPOCH || signature->role == DUMPI_ROLE_DESTRUCTOR)
        one_sided_complete_all(rank, rank->subject);
    if (signature->role == DUMPI_ROLE_DESTRUCTOR)
        objects_note_freed(rank);
}
