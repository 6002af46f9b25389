#include "analysis/waits/attribution.h"

#include "base/heap.h"
#include "base/prefetch.h"
#include "lib/measure.h"
#include "lib/radix_sort.h"
#include "lib/symbols.h"
#include <stdlib.h>

static size_t find_site_cost(attribution *all, const wait_state *wait) {
    uint32_t rank = all->histories.items[wait->late_rank].rank;
    size_t *position =
        table_at(&all->positions, TABLE_KEY(rank, wait->signature->label, (int64_t)wait->site));
    if (!*position) {
        *ARRAY_ADD(all->costs) = (site_cost){.rank = rank, .signature = wait->signature, .site = wait->site};
        *position = all->costs.count;
    }
    all->costs.items[*position - 1].kind = wait->kind;
    return *position - 1;
}

static void add_cost(attribution *all, size_t index, const wait_state *wait, int64_t ns, bool is_indirect) {
    site_cost *to = &all->costs.items[index];
    if (!ns || !wait->is_selected)
        return;
    to->count++;
    add_to(&to->wait_ns, ns);
    add_to(&to->kind_ns[to->kind], ns);
    add_to(&to->indirect_ns, is_indirect ? ns : 0);
    add_to(&to->doubtful_ns, wait->is_doubtful ? ns : 0);
    uint32_t waiter = all->histories.items[wait->waiter].rank;
    ranges_add(&to->delayed_ranks, waiter);
    to->first_waiter = to->count == 1 ? waiter : to->first_waiter;
    add_to(&to->first_waiter_ns, waiter == to->first_waiter ? ns : 0);
    to->worst = moment_longer(to->worst, (moment){waiter, difference(wait->end_ns, ns), wait->end_ns});
}

/* ---- Looking back ---- */

static size_t remembered(const history *own) {
    return own->count < HISTORY_LENGTH ? (size_t)own->count : HISTORY_LENGTH;
}

/* 0 is the latest. */
static const past_wait *past(const history *own, size_t age) {
    return &own->ring[(own->count - 1 - age) % HISTORY_LENGTH];
}

static int64_t remembered_from(const history *own) {
    const past_wait *oldest = past(own, HISTORY_LENGTH - 1);
    return own->count >= HISTORY_LENGTH ? difference(oldest->end_ns, oldest->length_ns) : INT64_MIN;
}

/* When `own` last finished waiting for `other` before `end_ns`, or else how far back its history is complete.
 */
static int64_t last_synchronised(const history *own, uint32_t other, int64_t end_ns) {
    size_t count = remembered(own);
    for (size_t age = 0; age < count; age++) {
        const past_wait *wait = past(own, age);
        if ((wait->partner == other || wait->origin == other) && wait->end_ns <= end_ns)
            return wait->end_ns;
    }
    return remembered_from(own);
}

/* The part of a wait after `from_ns`, if it was over by `to_ns`. */
static int64_t part_within(const past_wait *wait, int64_t from_ns, int64_t to_ns) {
    if (wait->end_ns <= from_ns || wait->end_ns > to_ns)
        return 0;
    return difference(wait->end_ns, wait->length_ns) >= from_ns ? wait->length_ns
                                                                : span_of(from_ns, wait->end_ns);
}

static int64_t waited_within(const history *own, int64_t from_ns, int64_t to_ns) {
    int64_t sum = 0;
    for (size_t age = 0, count = remembered(own); age < count && past(own, age)->end_ns > from_ns; age++)
        add_to(&sum, part_within(past(own, age), from_ns, to_ns));
    return sum;
}

/* What the late rank's waits for one cause add up to, less the waiter's for the same: a cause that has
 * delayed both alike has not made one late for the other. */
typedef struct candidate {
    size_t site_cost;
    int64_t excess_ns;
} candidate;

static size_t find_candidates(const attribution *all, const wait_state *wait, int64_t from_ns,
                              candidate *candidates) {
    size_t count = 0;
    for (int sign = 1; sign >= -1; sign -= 2) {
        const history *own = &all->histories.items[sign > 0 ? wait->late_rank : wait->waiter];
        for (size_t age = 0; age < remembered(own) && past(own, age)->end_ns > from_ns; age++) {
            size_t place = 0;
            while (place < count && candidates[place].site_cost != past(own, age)->site_cost)
                place++;
            if (place == count && sign > 0)
                candidates[count++] = (candidate){past(own, age)->site_cost, 0};
            if (place < count)
                add_to(&candidates[place].excess_ns,
                       sign * part_within(past(own, age), from_ns, wait->end_ns));
        }
    }
    return count;
}

/* Divides `*ns` among the causes of the late rank's own waits, and leaves the remainder there. Returns the
 * cause that got most, with what it got. */
static candidate propagate(attribution *all, const wait_state *wait, int64_t from_ns, int64_t *ns) {
    candidate candidates[HISTORY_LENGTH], largest = {0};
    size_t count = find_candidates(all, wait, from_ns, candidates);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)greater(0, candidates[i].excess_ns);
    for (size_t i = 0; i < count; i++) {
        double more = (double)candidates[i].excess_ns;
        if (more <= 0)
            continue;
        int64_t share = lesser(*ns, share_of(*ns, more / total));
        total -= more;
        *ns -= share;
        add_cost(all, candidates[i].site_cost, wait, share, true);
        largest = share > largest.excess_ns ? (candidate){candidates[i].site_cost, share} : largest;
    }
    return largest;
}

/* From when the two ranks' times are compared. */
static int64_t common_start(const history *waiter, const history *late_rank, const wait_state *wait) {
    return greater(wait->synchronised_ns, greater(last_synchronised(late_rank, waiter->rank, wait->end_ns),
                                                  last_synchronised(waiter, late_rank->rank, wait->end_ns)));
}

/* Looking for the code is slow, so a wait is chosen in proportion to its length, and stands for those since
 * the last. They get rarer as a cause, or the run, goes on. */
static void ask_for_code(attribution *all, size_t index, const wait_state *wait, int64_t ns) {
    enum { OF_CAUSE = 32, OF_RUN = 4096 };
    site_cost *cause = &all->costs.items[index];
    add_to(&cause->unasked_ns, ns);
    add_to(&all->direct_ns, ns);
    if (cause->unasked_ns < greater(cause->asked_ns / OF_CAUSE, all->direct_ns / OF_RUN) &&
        cause->unasked_ns / 3 < cause->asked_ns)
        return;
    const history *histories = all->histories.items;
    *ARRAY_ADD(all->questions) =
        (delay_question){wait->late_rank,
                         wait->waiter,
                         index,
                         common_start(&histories[wait->waiter], &histories[wait->late_rank], wait),
                         wait->end_ns,
                         ns,
                         cause->unasked_ns};
    add_to(&cause->asked_ns, cause->unasked_ns);
    cause->unasked_ns = 0;
}

/* Waits must come by rising `order_ns`. */
static void attribute(attribution *all, const wait_state *wait) {
    history *waiter = &all->histories.items[wait->waiter];
    const history *late_rank = &all->histories.items[wait->late_rank];
    int64_t own_ns = wait->length_ns;
    candidate largest = {0};
    if (late_rank->count && past(late_rank, 0)->end_ns > wait->synchronised_ns) {
        int64_t from_ns = common_start(waiter, late_rank, wait);
        int64_t propagated_ns = lesser(own_ns, span_of(waited_within(waiter, from_ns, wait->end_ns),
                                                       waited_within(late_rank, from_ns, wait->end_ns)));
        own_ns -= propagated_ns;
        if (propagated_ns)
            largest = propagate(all, wait, from_ns, &propagated_ns);
        own_ns += propagated_ns;
    }
    if (own_ns) {
        size_t own = find_site_cost(all, wait);
        add_cost(all, own, wait, own_ns, false);
        if (wait->site)
            ask_for_code(all, own, wait, own_ns);
        largest.site_cost = own_ns >= largest.excess_ns ? own : largest.site_cost;
    }
    waiter->ring[waiter->count++ % HISTORY_LENGTH] =
        (past_wait){wait->end_ns, wait->length_ns, late_rank->rank, all->costs.items[largest.site_cost].rank,
                    largest.site_cost};
}

/* ---- The logs ---- */

static void answer_questions(attribution *all) {
    for (size_t i = 0; i < all->questions.count; i++)
        delays_answer(&all->delays, &all->questions.items[i]);
    all->questions.count = 0;
}

static void trim_logs(attribution *all, int64_t horizon_ns) {
    delays *logs = &all->delays;
    for (size_t i = 0; i < logs->full.count; i++)
        delay_log_trim(&logs->logs.items[logs->full.items[i]],
                       remembered_from(&all->histories.items[logs->full.items[i]]), horizon_ns);
    logs->full.count = logs->fresh_count = 0;
}

/* ---- The order of time ---- */

static bool is_due(const wait_state *wait, int64_t horizon_ns) {
    return wait->order_ns < horizon_ns || horizon_ns == INT64_MAX;
}

/* Waits of one moment keep their order, in which a cause comes before its effect. */
static void attribute_batch(void *context) {
    enum { PREFETCHED = 4 };
    attribution *all = context;
    const wait_state *batch = all->batch.items;
    sort_item *items = memory_resize(NULL, 2 * all->batch.count + 1, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < all->batch.count; i++)
        if (is_due(&batch[i], all->horizon_ns))
            items[count++] = (sort_item){heap_key_of_signed(batch[i].order_ns), &batch[i]};
    const sort_item *sorted = radix_sort(items, count);
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * PREFETCHED < count) {
            const wait_state *soon = sorted[i + PREFETCHED].record;
            prefetch(sorted[i + 2 * PREFETCHED].record, sizeof(wait_state) + 1);
            prefetch(&all->histories.items[soon->waiter], sizeof(history));
        }
        attribute(all, sorted[i].record);
    }
    free(items);
}

void attribution_flush(attribution *all, int64_t horizon_ns) {
    threads_finish(&all->job);
    answer_questions(all);
    trim_logs(all, all->horizon_ns);
    __typeof__(all->queue) later = all->batch;
    later.count = 0;
    for (size_t i = 0; i < all->queue.count; i++)
        if (!is_due(&all->queue.items[i], horizon_ns))
            *ARRAY_ADD(later) = all->queue.items[i];
    all->batch = all->queue;
    all->queue = later;
    all->kept = later.count;
    all->horizon_ns = horizon_ns;
    if (!threads_start(&all->job, horizon_ns < INT64_MAX && threads_count() > 1, attribute_batch, all))
        threads_finish(&all->job);
    if (horizon_ns == INT64_MAX)
        answer_questions(all);
}

void attribution_trim(attribution *all) {
    if (all->eager)
        attribution_flush(all, dumpi_stream_horizon(all->eager));
    else
        trim_logs(all, INT64_MAX);
}

void attribution_add(attribution *all, wait_state wait) {
    enum { SMALLEST_BATCH = 4096 };
    if (!all->eager) {
        attribute(all, &wait);
        answer_questions(all);
        return;
    }
    if (all->queue.count >= SMALLEST_BATCH + 2 * all->kept &&
        dumpi_stream_horizon(all->eager) != all->horizon_ns)
        attribution_flush(all, dumpi_stream_horizon(all->eager));
    *ARRAY_ADD(all->queue) = wait;
}

/* ---- Concluding ---- */

static int by_call(const void *left_item, const void *right_item) {
    const site_cost *left = left_item, *right = right_item;
    int order = COMPARE(left->rank, right->rank);
    order = order ? order : COMPARE(left->signature->label, right->signature->label);
    order = order ? order : COMPARE(right->wait_ns, left->wait_ns);
    return order ? order : COMPARE(left->site, right->site);
}

static int by_cost(const void *left_item, const void *right_item) {
    const waits_cause *left = left_item, *right = right_item;
    int order = COMPARE(right->wait_ns, left->wait_ns);
    order = order ? order : COMPARE(left->rank, right->rank);
    return order ? order : COMPARE(left->signature->label, right->signature->label);
}

/* Sums the sites of one call, of which the first cost most. */
static waits_cause sum_sites(site_cost *first, const site_cost *end, waits *result) {
    waits_cause cause = {.rank = first->rank, first->signature};
    int64_t kind_ns[WAITS_KINDS] = {0};
    for (site_cost *site = first; site < end; site++) {
        add_to(&cause.wait_ns, site->wait_ns);
        add_to(&cause.indirect_ns, site->indirect_ns);
        add_to(&cause.doubtful_ns, site->doubtful_ns);
        add_to(&cause.explained_ns, site->explained_ns);
        cause.main = site->main.ns > cause.main.ns ? site->main : cause.main;
        cause.count += site->count;
        cause.worst = moment_longer(cause.worst, site->worst);
        ranges_add_all(&cause.delayed_ranks, &site->delayed_ranks);
        ranges_free(&site->delayed_ranks);
        for (waits_kind kind = 0; kind < WAITS_KINDS; kind++)
            add_to(&kind_ns[kind], site->kind_ns[kind]);
    }
    for (waits_kind kind = 0; kind < WAITS_KINDS; kind++) {
        cause.kind = kind_ns[kind] > kind_ns[cause.kind] ? kind : cause.kind;
        add_to(&result->kind_ns[kind], kind_ns[kind]);
    }
    add_to(&result->wait_ns, cause.wait_ns);
    return cause;
}

void attribution_conclude(attribution *all, const dumpi_stream *stream, waits *result) {
    symbols known = {0};
    ARRAY_SORT(all->costs, by_call);
    for (size_t next = 0; next < all->costs.count;) {
        site_cost *first = &all->costs.items[next];
        while (next < all->costs.count && all->costs.items[next].rank == first->rank &&
               all->costs.items[next].signature == first->signature)
            next++;
        waits_cause cause = sum_sites(first, all->costs.items + next, result);
        if (!cause.count)
            continue;
        if (first->site) {
            cause.site = symbols_site_text(&known, dumpi_stream_trace(stream, cause.rank), first->site);
            cause.site_ns = first->wait_ns;
        }
        *ARRAY_ADD(result->causes) = cause;
    }
    ARRAY_SORT(result->causes, by_cost);
    symbols_finish(&known);
    free(all->questions.items);
    free(all->queue.items);
    free(all->batch.items);
    free(all->histories.items);
    free(all->costs.items);
    table_free(&all->positions);
}
