/* The traffic by peer, with each fan-out spread over the members of its group. */
#include "totals/totals.h"

#include "base/error.h"
#include "rules/call_meaning.h"

_Static_assert((int)DUMPI_PEER_GOT == (int)PEER_GOT, "the public numbers are those of the file");

enum { MOST_STEPS = 1 << 28 };

const char *peers_fault(const total *item, uint32_t size) {
    static const char beyond[] = "a rank that the job does not have";
    const int64_t *sums = item->value.sums;
    if (item->key.kind == TOTAL_PEER)
        return item->key.index < PEER_UNKNOWN || item->key.index >= (int64_t)size ? beyond : NULL;
    if (item->key.kind != TOTAL_MEMBERS)
        return NULL;
    if (sums[MEMBERS_COUNT] < 0 || sums[MEMBERS_COUNT] > LIMIT_RANKS || item->key.extra < 0)
        return "a group of an impossible size";
    int64_t last;
    if (__builtin_mul_overflow(at_least_0(sums[MEMBERS_COUNT] - 1), sums[MEMBERS_STRIDE], &last) ||
        __builtin_add_overflow(last, sums[MEMBERS_FIRST], &last))
        return beyond;
    return sums[MEMBERS_FIRST] >= (int64_t)size || last >= (int64_t)size ? beyond : NULL;
}

typedef struct delivery {
    const dumpi_totals *totals;
    dumpi_peer_handler handler; /* NULL to count the steps only */
    void *context;
    uint64_t steps;
} delivery;

static void deliver(const delivery *to, const total *item, int64_t peer) {
    bool is_shared = item->key.kind == TOTAL_FAN_OUT || item->key.variant == PEER_SHARED;
    const int64_t *sums = item->value.sums;
    if (sums[TRAFFIC_COUNT] > 0 && !(is_shared && peer == to->totals->trace->info.rank))
        to->handler(to->context,
                    &(dumpi_peer_total){signature_of_label(item->key.label),
                                        peer < 0 ? DUMPI_RANK_UNKNOWN : (int32_t)peer,
                                        (uint64_t)sums[TRAFFIC_COUNT], at_least_0(sums[TRAFFIC_BYTES])});
}

static size_t first_run_of(const total_list *members, int32_t group) {
    size_t low = 0, high = members->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (members->items[middle].key.index < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* What goes to a group that is not described still counts, as to one unknown peer. */
static void spread(delivery *to, const total *fan_out) {
    const total_list *members = &to->totals->by_kind[TOTAL_MEMBERS];
    size_t first = first_run_of(members, fan_out->key.index), i = first;
    for (; i < members->count && members->items[i].key.index == fan_out->key.index; i++) {
        const int64_t *run = members->items[i].value.sums;
        int64_t skipped = at_least_0((int64_t)fan_out->key.extra - members->items[i].key.extra);
        to->steps += 1 + (uint64_t)at_least_0(run[MEMBERS_COUNT] - skipped);
        if (to->steps > MOST_STEPS)
            return;
        for (int64_t k = skipped; to->handler && k < run[MEMBERS_COUNT]; k++)
            deliver(to, fan_out, run[MEMBERS_FIRST] + k * run[MEMBERS_STRIDE]);
    }
    if (i == first && to->handler)
        deliver(to, fan_out, PEER_UNKNOWN);
}

static bool spread_all(delivery to) {
    const total_list *fan_outs = &to.totals->by_kind[TOTAL_FAN_OUT];
    for (size_t i = 0; i < fan_outs->count && to.steps <= MOST_STEPS; i++)
        spread(&to, &fan_outs->items[i]);
    return to.steps <= MOST_STEPS;
}

dumpi_result dumpi_totals_each_peer(const dumpi_totals *totals, dumpi_peer_kind kind,
                                    dumpi_peer_handler handler, void *context, dumpi_error *err) {
    delivery to = {totals, handler, context, 0};
    if (kind == DUMPI_PEER_SHARED && !(spread_all((delivery){.totals = totals}) && spread_all(to)))
        return error_set(err, DUMPI_EFORMAT, "%s: its collectives go to too many ranks to list them",
                         totals->trace->info.path);
    const total_list *peers = &totals->by_kind[TOTAL_PEER];
    for (size_t i = 0; i < peers->count; i++)
        if (peers->items[i].key.variant == kind)
            deliver(&to, &peers->items[i], peers->items[i].key.index);
    return DUMPI_OK;
}
