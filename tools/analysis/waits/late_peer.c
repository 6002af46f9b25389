#include "analysis/waits/late_peer.h"

static inline late_peer posting(const waits_pass *run, const dumpi_operation *op, waits_kind kind) {
    if (!op || !op->posted.signature)
        return (late_peer){0};
    if (LIKELY(!run->has_own_clocks))
        return (late_peer){op, kind, op->posted.start_ns};
    const pass_rank *owner = pass_rank_of(run, (uint32_t)op->rank);
    return owner->is_aligned ? (late_peer){op, kind, common_time(owner, op->posted.start_ns)}
                             : (late_peer){0};
}

static late_peer later_of(late_peer one, late_peer other) {
    return !one.op || (other.op && other.ns > one.ns) ? other : one;
}

static late_peer arrival(const waits_pass *run, const dumpi_operation *member) {
    return posting(run, member, WAITS_LATE_ARRIVAL);
}

static bool is_among_neighbours(const dumpi_operation *op) {
    return op->collective && dumpi_operation_need(op) == DUMPI_NEED_NEIGHBORS;
}

void late_peer_note_posted(waits_pass *run, const dumpi_operation *op) {
    if (UNLIKELY(is_among_neighbours(op)))
        *(const dumpi_operation **)table_at(&run->neighbours, TABLE_KEY((int64_t)op->match_id, op->rank)) =
            op;
}

void late_peer_note_ended(waits_pass *run, const dumpi_operation *op) {
    if (UNLIKELY(is_among_neighbours(op)))
        table_remove(&run->neighbours, TABLE_KEY((int64_t)op->match_id, op->rank));
}

static late_peer last_neighbour(const waits_pass *run, const dumpi_operation *op) {
    late_peer last = {0};
    for (size_t i = 0, count = dumpi_operation_share_count(op, DUMPI_INWARD); i < count; i++) {
        const dumpi_operation *const *member =
            table_find(&run->neighbours,
                       TABLE_KEY((int64_t)op->match_id, dumpi_operation_share(op, DUMPI_INWARD, i).peer));
        last = member ? later_of(last, arrival(run, *member)) : last;
    }
    return last;
}

/* Members are in the order of their entries. */
static late_peer last_below(const waits_pass *run, const dumpi_operation *op) {
    const dumpi_collective *all = op->collective;
    size_t index = all->member_count - 1;
    while (index && all->members[index]->scope_rank > op->scope_rank)
        index--;
    return arrival(run, all->members[index]);
}

/* The stream compares the times as they are, which will not do between clocks. The first member's `user`
 * keeps the answer once it is final. */
static late_peer last_of_all(const waits_pass *run, const dumpi_operation *op) {
    const dumpi_collective *all = op->collective;
    if (LIKELY(!run->has_own_clocks))
        return arrival(run, all->last);
    if (all->members[0]->user)
        return arrival(run, all->members[0]->user);
    late_peer last = {0};
    for (size_t i = 0; i < all->member_count; i++)
        last = later_of(last, arrival(run, all->members[i]));
    if (op->match != DUMPI_MATCH_OPEN)
        all->members[0]->user = (void *)last.op;
    return last;
}

/* A member waits for those whose data it needs. The library may also make it wait for the rest, which shows
 * in its leaving only after the very last has come. */
NOT_INLINED static late_peer last_needed(const waits_pass *run, const dumpi_operation *op, int64_t begin_ns,
                                         int64_t end_ns) {
    dumpi_need need = dumpi_operation_need(op);
    if (need == DUMPI_NEED_NEIGHBORS)
        return last_neighbour(run, op);
    if (need == DUMPI_NEED_LOWER)
        return last_below(run, op);
    size_t sources = dumpi_operation_share_count(op, DUMPI_INWARD);
    late_peer last = sources > 1 || op->match != DUMPI_MATCH_OPEN ? last_of_all(run, op) : (late_peer){0};
    last.op = sources > 1 || last.ns <= end_ns ? last.op : NULL;
    late_peer root = need == DUMPI_NEED_ROOT ? arrival(run, op->collective->root) : (late_peer){0};
    return root.op && (!last.op || span_of(begin_ns, root.ns) >= span_of(root.ns, last.ns)) ? root : last;
}

/* A library that takes a lock only when it is first needed returns at once, and nothing is found. */
NOT_INLINED static late_peer last_holder(const waits_pass *run, const dumpi_operation *lock, int64_t begin_ns,
                                         int64_t end_ns) {
    late_peer found = posting(run, unlocks_find(&run->last_unlocks, lock), WAITS_LATE_UNLOCK);
    return found.op && found.ns > begin_ns && found.ns <= end_ns ? found : (late_peer){0};
}

late_peer late_peer_of(waits_pass *run, const dumpi_operation *op, int64_t begin_ns, int64_t end_ns) {
    if (op->outcome == DUMPI_OUTCOME_FREED || !op->completed.signature)
        return (late_peer){0};
    if (op->collective)
        return last_needed(run, op, begin_ns, end_ns);
    if (!op->partner)
        return is_epoch_of(op, DUMPI_PATTERN_LOCK) ? last_holder(run, op, begin_ns, end_ns) : (late_peer){0};
    bool sends = op->kind == DUMPI_OPERATION_SEND;
    late_peer found = posting(run, op->partner, sends ? WAITS_LATE_RECEIVER : WAITS_LATE_SENDER);
    bool is_after = found.op && found.ns > end_ns;
    run->unknown.reversed += is_after && !sends;
    /* A send that was over before its receive began has not waited for it. */
    return sends && (is_after || op->origin->flags & DUMPI_SIGNATURE_BUFFERED) ? (late_peer){0} : found;
}

bool late_peer_joins_all(const waits_pass *run, const dumpi_operation *op) {
    return op->collective && op->collective->member_count == run->rank_count &&
           op->completed.number == op->posted.number && op->origin->role == DUMPI_ROLE_COLLECTIVE &&
           op->peer == DUMPI_RANK_NONE && dumpi_operation_need(op) == DUMPI_NEED_ALL;
}
