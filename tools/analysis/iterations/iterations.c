#include "analysis/iterations/iterations.h"

#include <stdlib.h>

/* ---- Gathering ---- */

void iterations_add(iterations *all, iteration_log *log) {
    bool is_whole = log->has_init && log->has_finalize;
    all->rank_count++;
    all->is_partial |= !is_whole;
    if (log->places) {
        time_window period = {log->period.from_ns, log->has_finalize ? log->period.to_ns : log->end_ns};
        main_loop *vote = ARRAY_ADD(all->votes);
        *vote = main_loop_find(log->places, period, is_whole);
        vote->rank = log->rank;
        vote->code = call_point_key(log->trace, vote->first_call);
        all->run_ns = greater(all->run_ns, span_of(period.from_ns, period.to_ns));
        repeats_free(log->places);
    }
    if (log->stalled) {
        stalls_end(log->stalled);
        for (size_t i = 0; i < log->stalled->count; i++)
            *ARRAY_ADD(all->stalls) = log->stalled->kept[i];
    }
    free(log->places);
    free(log->stalled);
    *log = (iteration_log){0};
}

void iterations_merge(iterations *all, iterations *part) {
    all->rank_count += part->rank_count;
    all->is_partial |= part->is_partial;
    all->run_ns = greater(all->run_ns, part->run_ns);
    for (size_t i = 0; i < part->votes.count; i++)
        *ARRAY_ADD(all->votes) = part->votes.items[i];
    for (size_t i = 0; i < part->stalls.count; i++)
        *ARRAY_ADD(all->stalls) = part->stalls.items[i];
    part->votes.count = 0;
    iterations_free(part);
}

void iterations_serialise(serialiser *data, iterations *all) {
    SERIALISE_ARRAY(data, all->votes);
    for (size_t i = 0; i < all->votes.count; i++)
        SERIALISE_ARRAY(data, all->votes.items[i].spans);
    SERIALISE_ARRAY(data, all->stalls);
}

static void free_gathered(iterations *all) {
    for (size_t i = 0; i < all->votes.count; i++)
        free(all->votes.items[i].spans.items);
    free(all->votes.items);
    free(all->stalls.items);
    memset(&all->votes, 0, sizeof all->votes);
    memset(&all->stalls, 0, sizeof all->stalls);
}

void iterations_free(iterations *all) {
    free_gathered(all);
    free(all->loop.spans.items);
    free(all->slow.items);
    *all = (iterations){0};
}

/* ---- The vote ---- */

/* Ranks that were stopped, or whose calls are cut off, need not have come equally far. */
static bool agree(const iterations *all, uint64_t one, uint64_t other) {
    uint64_t apart = one > other ? one - other : other - one;
    return !apart || (all->is_partial && other && apart <= 1 + one / 4);
}

/* The workers of a task farm run the same code, and are in no common loop. */
static bool is_rival(const main_loop *one, const main_loop *other) {
    return one->code == other->code && other->count > one->count / 4 && other->count / 4 < one->count;
}

/* Of two ranks that differ, as a master and its worker do, the busier counts. */
static main_loop *elect(const iterations *all) {
    main_loop *votes = all->votes.items, *best = NULL;
    size_t count = all->votes.count;
    for (main_loop *one = votes; one < ARRAY_END(all->votes); one++) {
        size_t agreeing = 0, rivals = 0;
        for (const main_loop *other = votes; other < votes + count; other++) {
            bool is_like = agree(all, one->count, other->count);
            agreeing += is_like;
            rivals += !is_like && is_rival(one, other);
        }
        if (one->count && !rivals && agreeing * 2 >= count &&
            (!best || one->work_ns / 2 > best->work_ns || (agreeing == 1 && one->work_ns > best->work_ns)))
            best = one;
    }
    return best;
}

/* ---- Slow iterations ---- */

/* Half as long again as usual, and far beyond how much the others vary. */
static int64_t least_slow_ns(const main_loop *loop) {
    enum { DEVIATIONS = 6 };
    int64_t *apart = memory_zeroed(loop->spans.count + 1, sizeof *apart);
    for (size_t i = 0; i < loop->spans.count; i++) {
        int64_t ns = loop->spans.items[i].sample_ns;
        apart[i] = span_of(lesser(ns, loop->usual_ns), greater(ns, loop->usual_ns));
    }
    int64_t deviation_ns = lesser(median_of(apart, loop->spans.count), INT64_MAX / 2 / DEVIATIONS);
    free(apart);
    int64_t least_ns = lesser(loop->usual_ns, INT64_MAX / 2);
    return least_ns + greater(greater(least_ns / 2, DEVIATIONS * deviation_ns), SHORTEST_STALL_NS);
}

static int by_length(const void *left_item, const void *right_item) {
    const lap *left = &((const slow_iteration *)left_item)->when,
              *right = &((const slow_iteration *)right_item)->when;
    return left->ns != right->ns ? COMPARE(right->ns, left->ns) : COMPARE(left->number, right->number);
}

/* For slow ones that are still in order. Chance ones may lie between those of a period, which must be half of
 * all, and nearly all that are due. */
static void find_period(iterations *all) {
    enum { FEWEST = 3, TRIED = 12, LONGEST_STEP = 3 };
    const slow_iteration *slow = all->slow.items;
    size_t count = all->slow.count, most = count / 2 >= FEWEST ? (count - 1) / 2 : FEWEST - 1;
    for (size_t i = 0; i < count && i < TRIED; i++) {
        for (size_t next = i + 1; next < count && next <= i + LONGEST_STEP; next++) {
            uint64_t period = slow[next].when.number - slow[i].when.number;
            size_t fitting = 0;
            int64_t extra_ns = 0;
            for (size_t k = 0; period > 1 && k < count; k++) {
                bool fits = slow[k].when.number % period == slow[i].when.number % period;
                fitting += fits;
                add_to(&extra_ns, fits ? span_of(all->loop.usual_ns, slow[k].when.ns) : 0);
            }
            if (fitting <= most || fitting * 5 < all->loop.count / period * 4)
                continue;
            most = fitting;
            all->periodic = (periodic_work){period, slow[i].when.number % period, extra_ns};
        }
    }
}

static void list_slow(iterations *all) {
    const main_loop *loop = &all->loop;
    int64_t least_ns = least_slow_ns(loop);
    for (size_t i = 0; i < loop->spans.count; i++) {
        lap longest = loop->spans.items[i].longest;
        if (longest.ns >= least_ns)
            ARRAY_ADD(all->slow)->when = longest;
    }
    all->slow_count = all->slow.count;
    find_period(all);
    ARRAY_SORT(all->slow, by_length);
    if (all->slow.count > ITERATIONS_MOST_SLOW)
        all->slow.count = ITERATIONS_MOST_SLOW;
}

/* What few iterations do is extra as a whole. Ranks need not be in step, so half of it may lie outside. */
static int64_t extra_in(const iterations *all, const stall *one, lap when) {
    int64_t end_ns = when.start_ns, stall_end_ns = one->start_ns;
    add_to(&end_ns, when.ns);
    add_to(&stall_end_ns, one->ns);
    int64_t extra_ns = one->passes && one->passes < all->loop.count / 2 ? one->ns : one->extra_ns;
    return span_within((time_window){when.start_ns, end_ns}, one->start_ns, stall_end_ns) >= one->ns / 2
               ? extra_ns
               : 0;
}

static void find_stall(const iterations *all, slow_iteration *slow, bool has_own_clocks) {
    const stall *first = all->stalls.items, *end = ARRAY_END(all->stalls), *longest = NULL;
    int64_t most_ns = span_of(all->loop.usual_ns, slow->when.ns) / 3;
    for (const stall *one = first; one < end; one++) {
        int64_t ns = has_own_clocks && one->rank != all->loop.rank ? 0 : extra_in(all, one, slow->when);
        if (ns > most_ns) {
            most_ns = ns;
            longest = one;
        }
    }
    if (!longest)
        return;
    slow->has_stall = true;
    slow->stalled = *longest;
    slow->stalled.extra_ns = most_ns;
    const stall *counted = NULL;
    for (const stall *one = first; one < end; one++) {
        if ((counted && counted->rank == one->rank) || (has_own_clocks && one != longest) ||
            one->before.label != longest->before.label || extra_in(all, one, slow->when) <= most_ns / 2)
            continue;
        counted = one;
        slow->ranks_stalled++;
    }
}

/* ---- Computing that ends an iteration ---- */

static void move_to_last(iterations *all, slow_iteration *slow) {
    main_loop *loop = &all->loop;
    lap *when = &slow->when;
    size_t index = 0;
    while (index + 1 < loop->spans.count && loop->spans.items[index + 1].first <= when->number)
        index++;
    iteration_span *span = &loop->spans.items[index];
    bool is_first = span->first == when->number;
    int64_t extra_ns = span_of(loop->usual_ns, when->ns);
    when->number--;
    when->start_ns =
        is_first && span[-1].count == 1 ? span[-1].start_ns : difference(when->start_ns, loop->usual_ns);
    if (is_first) {
        span->longest.ns = loop->usual_ns;
        span->ns = span_of(extra_ns, span->ns);
        add_to(&span->start_ns, extra_ns);
        span->longest.start_ns = span->start_ns;
        span--;
        add_to(&span->ns, extra_ns);
    }
    span->longest = *when;
}

/* The laps began with that computing. */
static void shift_to_first_call(iterations *all) {
    main_loop *loop = &all->loop;
    int64_t ns = loop->trailing_ns;
    for (iteration_span *span = loop->spans.items; span < ARRAY_END(loop->spans); span++) {
        add_to(&span->start_ns, ns);
        add_to(&span->longest.start_ns, ns);
    }
    add_to(&loop->start_ns, ns);
    add_to(&loop->end_ns, ns);
    for (slow_iteration *slow = all->slow.items; slow < ARRAY_END(all->slow); slow++) {
        const stall *stalled = &slow->stalled;
        bool is_in_first_gap = slow->has_stall && stalled->kind != STALL_IN_CALL &&
                               stalled->before.label == loop->first_call.label &&
                               span_of(slow->when.start_ns, stalled->start_ns) < loop->usual_ns / 2;
        add_to(&slow->when.start_ns, ns);
        if (is_in_first_gap && slow->when.number)
            move_to_last(all, slow);
    }
}

static void name_stall(slow_iteration *slow, run_code *code) {
    const stall *stalled = &slow->stalled;
    const dumpi_trace *trace = run_code_open(code, stalled->rank);
    if (!trace)
        return;
    stretch one = {
        .before = stalled->is_spin ? stalled->after : stalled->before,
        .after = stalled->after,
        .count = stalled->passes > 1 ? stalled->passes : UINT64_MAX,
        .longest_gap = {stalled->rank, stalled->start_ns, time_plus(stalled->start_ns, stalled->ns)}};
    (void)stretch_key_of(&one, trace);
    slow->name = run_code_name(code, stalled->rank, &one, stalled->kind == STALL_IN_CALL);
    const rank_code *own = run_code_rank(code, stalled->rank);
    if (own && own->is_sampled && stalled->kind == STALL_WORK)
        slow->sampled = sampled_in_longest(code, stalled->rank, &one);
}

void iterations_name(iterations *all, run_code *code, size_t count) {
    for (; all->named < count && all->named < all->slow.count; all->named++)
        if (all->slow.items[all->named].has_stall)
            name_stall(&all->slow.items[all->named], code);
}

void iterations_conclude(iterations *all, int64_t origin_ns, bool has_own_clocks) {
    all->origin_ns = origin_ns;
    main_loop *elected = elect(all);
    if (elected) {
        all->loop = *elected;
        elected->spans = (iteration_spans){0};
        list_slow(all);
    }
    for (slow_iteration *slow = all->slow.items; slow < ARRAY_END(all->slow); slow++) {
        slow->is_periodic =
            all->periodic.every && slow->when.number % all->periodic.every == all->periodic.phase;
        find_stall(all, slow, has_own_clocks);
    }
    if (all->loop.trailing_ns)
        shift_to_first_call(all);
    free_gathered(all);
}

uint64_t iterations_begun_before(const iterations *all, int64_t ns) {
    uint64_t count = 0;
    for (size_t i = 0; i < all->loop.spans.count; i++) {
        const iteration_span *span = &all->loop.spans.items[i];
        if (span->start_ns >= ns)
            continue;
        int64_t part_ns = span_of(span->start_ns, ns);
        uint64_t begun = part_ns >= span->ns
                             ? span->count
                             : 1 + (uint64_t)((double)span->count * (double)(part_ns - 1) / (double)span->ns);
        count += begun < span->count ? begun : span->count;
    }
    return count;
}
