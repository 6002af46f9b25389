/* Every place that is entered again and again, at a steady pace and through much of the run, might count the
 * iterations. Places with the same count form a rate. The choice begins at the slowest rate, and moves to a
 * faster one if the slower is only work that some iterations do, rather than a loop round it. */
#include "analysis/iterations/main_loop.h"

#include "rules/spell.h"
#include <stdlib.h>

enum { FACTOR = 4, LEAST_PART = 20 };
enum { FEWEST_ITERATIONS = 3, FEWEST_BY_SITE = 5, FEWEST_BY_FUNCTION = 10 };

/* What the calls in a place do. */
enum { DOES_EXCHANGE = 1 << 0, DOES_REDUCE = 1 << 1, DOES_REPORT = 1 << 2 };

/* Of all calls in a node. */
typedef struct contents {
    unsigned does;
    const repeat_node *first, *last;
} contents;

typedef struct candidate {
    repeat_node *node;
    contents inside;
    uint64_t count;
    uint64_t burst;  /* arrivals in each iteration */
    int64_t span_ns; /* from its first call to the end of its last */
} candidate;

/* Candidates with one count. The first marks the iterations. */
typedef struct rate {
    const candidate *first, *end;
} rate;

typedef struct search {
    repeats *all;
    contents *inside; /* by node */
    ARRAY_OF(candidate) candidates;
    bool is_whole;
} search;

static const laps *laps_of(const candidate *one) {
    return &one->node->arrivals;
}

/* ---- Candidates ---- */

static unsigned doings_of(const dumpi_signature *signature) {
    if (signature->role == DUMPI_ROLE_LOCAL || signature->role == DUMPI_ROLE_COMPLETION)
        return 0;
    if (signature->role != DUMPI_ROLE_COLLECTIVE)
        return signature->role == DUMPI_ROLE_IO || signature->flags & DUMPI_SIGNATURE_COLLECTIVE
                   ? (signature->role == DUMPI_ROLE_NEIGHBOR ? DOES_EXCHANGE : DOES_REPORT)
                   : DOES_EXCHANGE;
    dumpi_pattern pattern = signature->pattern;
    return pattern == DUMPI_PATTERN_BARRIER || pattern == DUMPI_PATTERN_GATHER ||
                   pattern == DUMPI_PATTERN_REDUCE
               ? DOES_REPORT
               : DOES_REDUCE;
}

static contents *contents_of(const repeats *all) {
    contents *inside = memory_zeroed(all->nodes.count, sizeof *inside);
    for (size_t i = all->nodes.count; i-- > 1;) {
        const repeat_node *node = &all->nodes.items[i], *parent = &all->nodes.items[node->parent];
        if (node->signature) {
            const repeat_node *call = parent->again == i ? parent : node;
            inside[i] = (contents){doings_of(node->signature), call, call};
        }
        contents *outer = &inside[node->parent];
        if (!inside[i].first)
            continue;
        outer->does |= inside[i].does;
        if (!outer->first || inside[i].first->arrivals.first_call < outer->first->arrivals.first_call)
            outer->first = inside[i].first;
        if (!outer->last || inside[i].last->end_ns > outer->last->end_ns)
            outer->last = inside[i].last;
    }
    return inside;
}

/* The mean work between the first arrivals, with the three longest cut to the fourth. */
static double mean_work_ns(const arrival *first, size_t count) {
    enum { CUT = 3 };
    float top[CUT + 1] = {0};
    double sum = 0;
    for (size_t i = 1; i < count; i++) {
        sum += first[i].work_ns;
        float ns = first[i].work_ns;
        for (size_t k = 0; ns > top[CUT] && k <= CUT; k++) {
            float lower = ns < top[k] ? ns : top[k];
            top[k] = ns < top[k] ? top[k] : ns;
            ns = lower;
        }
    }
    for (size_t k = 0; k < CUT; k++)
        sum -= top[k] - top[CUT];
    return sum / (double)(count - 1);
}

/* Whether nine tenths of the work come before each `burst`th arrival, as one of them at `at` has it. */
static bool comes_in_bursts(const laps *series, size_t at, size_t burst, double mean_ns) {
    size_t fitting[2] = {0}, all[2] = {0};
    double short_ns = mean_ns * (double)burst / (double)(burst - 1) / 10;
    for (size_t i = 1, phase = (burst + 1 - at % burst) % burst; i < series->first.count; i++) {
        double ns = series->first.items[i].work_ns;
        all[!phase]++;
        fitting[!phase] += phase ? ns < short_ns : ns > mean_ns / 2;
        phase = phase + 1 < burst ? phase + 1 : 0;
    }
    return all[1] >= FEWEST_ITERATIONS && fitting[1] * 10 >= all[1] * 9 && fitting[0] * 10 >= all[0] * 8;
}

/* A loop over neighbours calls the same place several times with next to no work between. */
static uint64_t burst_of(const laps *series) {
    enum { TRIES = 4 };
    size_t count = series->first.count;
    double mean_ns = count > 2 * FEWEST_ITERATIONS ? mean_work_ns(series->first.items, count) : 0;
    for (size_t i = 1, last = 0, tries = 0; mean_ns > 0 && i < count && tries < TRIES; i++) {
        if (series->first.items[i].work_ns <= mean_ns)
            continue;
        size_t burst = i - last;
        if (last && burst > 1 && mean_ns * (double)burst >= WORK_NS &&
            comes_in_bursts(series, i, burst, mean_ns))
            return burst;
        tries += last > 0;
        last = i;
    }
    return 1;
}

/* A function or site alone may be called from anywhere, so a few calls of it prove no loop. */
static uint64_t fewest_for(const repeat_node *call) {
    return call->path ? FEWEST_ITERATIONS : call->site ? FEWEST_BY_SITE : FEWEST_BY_FUNCTION;
}

static void list_candidates(search *on) {
    for (size_t i = 1; i < on->all->nodes.count; i++) {
        repeat_node *node = &on->all->nodes.items[i];
        contents inside = on->inside[i];
        if (inside.first && node->arrivals.count >= fewest_for(inside.first))
            *ARRAY_ADD(on->candidates) = (candidate){node, inside, node->arrivals.count, 1,
                                                     span_of(node->arrivals.first_ns, inside.last->end_ns)};
    }
}

static void count_bursts(const search *on, candidate *one) {
    uint64_t burst = burst_of(laps_of(one)), count = laps_of(one)->count;
    if (count % burst && on->is_whole && one->inside.first->path)
        return;
    one->burst = burst;
    one->count = count / burst;
}

/* ---- Spans ---- */

static iteration_span span_of_bin(const laps *series, size_t index, uint64_t laps_in_bins, int64_t end_ns) {
    const lap_bin *bin = &series->bins.items[index];
    uint64_t first = (uint64_t)index << series->shift;
    bool is_last = index + 1 == series->bins.count;
    return (iteration_span){first,          is_last ? laps_in_bins - first : UINT64_C(1) << series->shift,
                            bin->start_ns,  span_of(bin->start_ns, is_last ? end_ns : bin[1].start_ns),
                            bin->sample_ns, bin->longest};
}

/* Of a burst, bins have only single laps, so the iterations of a wide one count with their mean length. */
static void turn_into_bursts(iteration_span *span, uint64_t burst) {
    uint64_t first = span->first / burst, count = (span->first + span->count) / burst - first;
    int64_t mean_ns = prorated(span->ns, (int64_t)burst, (int64_t)span->count);
    span->sample_ns = mean_ns;
    if (span->count == burst)
        span->longest.start_ns = span->start_ns;
    span->longest.ns = greater(span->longest.ns, mean_ns);
    span->longest.number /= burst;
    span->longest.calls = 0;
    span->first = first;
    span->count = count;
}

static iteration_spans spans_of(const candidate *one, uint64_t laps_in_bins, int64_t end_ns) {
    iteration_spans spans = {0};
    iteration_span sum = {0};
    for (size_t i = 0; i < laps_of(one)->bins.count; i++) {
        iteration_span more = span_of_bin(laps_of(one), i, laps_in_bins, end_ns);
        if (sum.count) {
            sum.count += more.count;
            add_to(&sum.ns, more.ns);
            sum.longest = more.longest.ns > sum.longest.ns ? more.longest : sum.longest;
        } else {
            sum = more;
        }
        if (sum.count < one->burst)
            continue;
        if (one->burst > 1)
            turn_into_bursts(&sum, one->burst);
        *ARRAY_ADD(spans) = sum;
        sum.count = 0;
    }
    return spans;
}

static int64_t usual_of(const iteration_spans *spans) {
    int64_t *samples = memory_zeroed(spans->count + 1, sizeof *samples);
    for (size_t i = 0; i < spans->count; i++)
        samples[i] = spans->items[i].sample_ns;
    int64_t usual_ns = median_of(samples, spans->count);
    free(samples);
    return usual_ns;
}

/* Most iterations are within a factor of the usual one, and such ones make up a fair part of the time. */
static bool has_steady_time(const candidate *one) {
    const laps *series = laps_of(one);
    iteration_spans spans = spans_of(one, series->count - 1, series->last_ns);
    double usual_ns = (double)usual_of(&spans), all_ns = 0, longest_ns = 0;
    size_t near = 0, count = spans.count;
    for (const iteration_span *span = spans.items; span < ARRAY_END(spans); span++) {
        near += (double)span->sample_ns <= usual_ns * FACTOR && (double)span->sample_ns * FACTOR >= usual_ns;
        all_ns += (double)span->ns;
        longest_ns = (double)span->longest.ns > longest_ns ? (double)span->longest.ns : longest_ns;
    }
    free(spans.items);
    return usual_ns >= (one->inside.does ? 1 : WORK_NS) && near * 5 >= count * 3 &&
           usual_ns * (double)one->count * LEAST_PART >= all_ns - longest_ns;
}

/* The work in each of the first iterations. The caller frees them. */
static int64_t *works_of(const candidate *one, size_t *count) {
    const laps *series = laps_of(one);
    int64_t *works = memory_zeroed(series->first.count + 1, sizeof *works);
    *count = series->first.count ? (series->first.count - 1) / one->burst : 0;
    for (size_t i = 0; i < *count * one->burst; i++) {
        float ns = series->first.items[i + 1].work_ns;
        add_to(&works[i / one->burst], (int64_t)(ns < 1e18F ? ns : 1e18F));
    }
    return works;
}

/* Ranks that lack cores take turns, so only their work is steady. */
static bool has_steady_work(const candidate *one) {
    size_t count, near = 0;
    int64_t *works = works_of(one, &count), usual_ns = median_of(works, count);
    double all_ns = 0;
    for (size_t i = 0; i < count; i++) {
        near += works[i] / 2 <= usual_ns && works[i] >= usual_ns / 2;
        all_ns += i + 1 < count ? (double)works[i] : 0;
    }
    free(works);
    return usual_ns >= WORK_NS && near * 5 >= count * 3 &&
           (double)usual_ns * (double)count * LEAST_PART >= all_ns;
}

static bool is_steady(const candidate *one) {
    return !laps_are_stopped(laps_of(one)) && (has_steady_work(one) || has_steady_time(one));
}

/* ---- Rates ---- */

static bool is_own_loop(const search *on, const candidate *one) {
    return one->burst == 1 && laps_of(one)->count > on->all->nodes.items[one->node->parent].arrivals.count;
}

static size_t support_of(const search *on, rate of) {
    size_t count = 0;
    for (const candidate *one = of.first; one < of.end; one++)
        count += is_own_loop(on, one);
    return count;
}

/* Whether some place stands in for the slower in the iterations that leave it out, as the other branch of an
 * `if` does. */
static bool has_alternative(const search *on, const candidate *slow, const candidate *fast) {
    const repeat_node *nodes = on->all->nodes.items;
    for (const repeat_node *other = nodes + 1; other < nodes + on->all->nodes.count; other++)
        if (other->parent == slow->node->parent && other->arrivals.count == fast->count - slow->count &&
            other->arrivals.count != slow->count && other->arrivals.last_call > laps_of(fast)->first_call &&
            other->arrivals.first_call < laps_of(fast)->last_call)
            return true;
    return false;
}

/* The first arrivals at a fast place, as those at a slow one divide them. */
typedef struct grouping {
    uint64_t size; /* of each whole group, in iterations; 0 if there is none, or they differ */
    size_t groups;
    double work_share; /* of the laps within groups, if all laps were like those */
} grouping;

static grouping group_arrivals(const candidate *slow, const candidate *fast) {
    const laps *outer = laps_of(slow), *inner = laps_of(fast);
    grouping found = {0};
    size_t count, kept = 0, outer_count, next = 0, size = 0;
    int64_t *works = works_of(fast, &count), *outer_works = works_of(slow, &outer_count);
    bool is_even = true;
    for (size_t i = 0; i <= count && i < inner->first.count; i++, size++) {
        uint64_t call = inner->first_call + inner->first.items[i * fast->burst].call;
        size_t before = next;
        while (next < outer->first.count && outer->first_call + outer->first.items[next].call <= call)
            next += slow->burst;
        /* A frame that holds the fast place is first entered wherever the calls begin. */
        if (next > before && before && (before > slow->burst || outer->first_call != inner->first_call)) {
            is_even &= !found.groups++ || found.size == size;
            found.size = size;
        }
        if (next > before)
            size = 0;
        else if (i)
            works[kept++] = works[i - 1];
    }
    double outer_ns = (double)median_of(outer_works, outer_count) * (double)slow->count;
    found.work_share = outer_ns > 0 ? (double)median_of(works, kept) * (double)fast->count / outer_ns : 1;
    found.size = is_even ? found.size : 0;
    free(works);
    free(outer_works);
    return found;
}

/* How many iterations of the fast place lie between the slow one's arrivals, if those are equally many calls
 * apart. This needs neither count to be complete. */
static uint64_t period_by_calls(const candidate *slow, const candidate *fast) {
    const laps *outer = laps_of(slow), *inner = laps_of(fast);
    if (slow->burst > 1 || outer->first.count < FEWEST_ITERATIONS)
        return 0;
    uint32_t calls = outer->first.items[2].call - outer->first.items[1].call;
    for (size_t i = 3; i < outer->first.count; i++)
        if (outer->first.items[i].call - outer->first.items[i - 1].call != calls)
            return 0;
    double calls_of_lap = (double)(inner->last_call - inner->first_call) / (double)(inner->count - 1);
    return (uint64_t)(calls / calls_of_lap / (double)fast->burst + 0.5);
}

/* N if the slow place comes every Nth time, or 0. What few groups show must also be a round number. */
static uint64_t period_of(const candidate *slow, const candidate *fast, grouping seen) {
    enum { ENOUGH_GROUPS = 3, ROUND = 5 };
    uint64_t period = seen.groups < ENOUGH_GROUPS ? period_by_calls(slow, fast) : 0;
    if (period && period % (2 * ROUND) == 0)
        return period;
    if (seen.groups) {
        bool fits =
            seen.size && fast->count / seen.size + 1 >= slow->count && fast->count / seen.size <= slow->count;
        return fits && (seen.groups >= ENOUGH_GROUPS || seen.groups + 2 >= slow->count ||
                        seen.size % ROUND == 0)
                   ? seen.size
                   : 0;
    }
    for (uint64_t fewer = 0; fewer < 4; fewer++) {
        uint64_t times = slow->count - fewer % 2, all = fast->count - fewer / 2;
        if (all % times == 0 && all / times % (2 * ROUND) == 0)
            return all / times;
    }
    return 0;
}

/* Where a rate's places lie in relation to a faster one. Those that hold it are entered whenever anything
 * interrupts it, and prove nothing. */
typedef struct surroundings {
    bool leads, trails;
    unsigned does;
} surroundings;

static surroundings surroundings_of(const search *on, rate slow, const candidate *fast) {
    surroundings found = {0};
    for (const candidate *one = slow.first; one < slow.end; one++) {
        if (one->burst > 1 || repeats_holds(on->all, one->node, fast->node))
            continue;
        found.leads |= laps_of(one)->first_call < laps_of(fast)->first_call;
        found.trails |= laps_of(one)->last_call > laps_of(fast)->last_call;
        found.does |= one->inside.does;
    }
    return found;
}

static bool is_held_by(const search *on, rate slow, const candidate *fast) {
    for (const candidate *one = slow.first; one < slow.end; one++)
        if (repeats_holds(on->all, one->node, fast->node))
            return true;
    return false;
}

/* Whether most iterations, and not all, come to the slower. Else some do the faster twice, as they do where
 * the slower heads the loop, or has far more places. A loop with an exit in its middle does its start once
 * more. */
static bool is_mostly_done(const search *on, rate slow, rate fast) {
    const laps *outer = laps_of(slow.first), *inner = laps_of(fast.first);
    if (fast.first->burst > 1 || is_held_by(on, slow, fast.first))
        return false;
    if (has_alternative(on, slow.first, fast.first))
        return true;
    if (outer->first_call < inner->first_call) {
        uint64_t mean_calls = (inner->last_call - inner->first_call) / inner->count;
        if (outer->last_call < inner->last_call && inner->last_call - outer->last_call < mean_calls / 2 + 1)
            return false;
    } else if (fast.first->count == slow.first->count + 1 && inner->last_call > outer->last_call) {
        return slow.first->inside.first->path || support_of(on, fast) >= support_of(on, slow);
    }
    return support_of(on, fast) * 2 >= support_of(on, slow);
}

/* A loop of N turns within another, and work that is done every Nth time, make the same calls. So this goes
 * by what is usual: a loop of a few turns, a number that is not round, or a varying one is an inner one, and
 * so is one of reductions between exchanges, one with work on both sides, and one that has less than half of
 * the work. */
static bool is_sometimes_done(const search *on, rate slow, rate fast) {
    enum { SHORTEST_PERIOD = 5, LONG_PERIOD = 50, FEW_TIMES = 10 };
    grouping seen = group_arrivals(slow.first, fast.first);
    if (seen.work_share < 0.1)
        return false;
    surroundings round = surroundings_of(on, slow, fast.first);
    uint64_t period = period_of(slow.first, fast.first, seen);
    if (on->is_whole && !round.leads && !round.trails)
        return true;
    if (!period)
        return has_alternative(on, slow.first, fast.first);
    if (on->is_whole && fast.first->count % period)
        return true;
    if (period >= LONG_PERIOD && slow.first->count < FEW_TIMES && seen.work_share >= 0.5)
        return true;
    if (period < SHORTEST_PERIOD || (round.leads && round.trails))
        return has_alternative(on, slow.first, fast.first);
    unsigned does = 0;
    for (const candidate *one = fast.first; one < fast.end; one++)
        does |= one->inside.does;
    if (round.does == DOES_REPORT)
        return true;
    if (period % SHORTEST_PERIOD && period & (period - 1))
        return false;
    return seen.work_share >= 0.5 && (does & DOES_EXCHANGE || !(round.does & DOES_EXCHANGE) || round.trails);
}

static int by_span(const void *left_item, const void *right_item) {
    const candidate *left = left_item, *right = right_item;
    return left->span_ns != right->span_ns ? COMPARE(right->span_ns, left->span_ns)
                                           : COMPARE(left->node, right->node);
}

static int by_count(const void *left_item, const void *right_item) {
    const candidate *left = left_item, *right = right_item;
    int order = COMPARE(left->count, right->count);
    order = order ? order : COMPARE(laps_are_stopped(laps_of(left)), laps_are_stopped(laps_of(right)));
    order = order ? order : COMPARE(left->burst > 1, right->burst > 1);
    order = order ? order : COMPARE(laps_of(left)->first_call, laps_of(right)->first_call);
    return order ? order : COMPARE(left->node, right->node);
}

/* Keeps the candidates that last about as long as the longest steady one. */
static void keep_lasting(search *on) {
    ARRAY_SORT(on->candidates, by_span);
    size_t kept = 0;
    double longest_ns = 0;
    for (size_t i = 0; i < on->candidates.count; i++) {
        candidate one = on->candidates.items[i];
        if ((double)one.span_ns * (double)(one.count + 1) < 0.6 * longest_ns * (double)(one.count - 1))
            continue;
        count_bursts(on, &one);
        if (one.count < FEWEST_ITERATIONS || (!kept && !is_steady(&one)))
            continue;
        longest_ns = kept ? longest_ns : (double)one.span_ns;
        on->candidates.items[kept++] = one;
    }
    on->candidates.count = kept;
    ARRAY_SORT(on->candidates, by_count);
}

static rate choose(const search *on) {
    rate chosen = {0}, passes = {0}; /* of the same loop, if some iterations go through it twice */
    const candidate *end = ARRAY_END(on->candidates);
    for (rate next = {.end = on->candidates.items}; (next.first = next.end) < end;) {
        while (next.end < end && next.end->count == next.first->count)
            next.end++;
        if (laps_are_stopped(laps_of(next.first)))
            continue;
        bool is_close = chosen.first && next.first->count / 2 < chosen.first->count;
        bool is_better =
            !chosen.first || (is_close ? is_mostly_done(on, chosen, next)
                                       : is_sometimes_done(on, chosen, next) &&
                                             (!passes.first || is_sometimes_done(on, passes, next)));
        if (is_better && is_steady(next.first)) {
            chosen = next;
            passes = (rate){0};
        } else if (is_close && next.first->node->parent == chosen.first->node->parent) {
            passes = next;
        }
    }
    return chosen;
}

/* ---- The result ---- */

/* Of the places that repeat, and are first entered while the loop runs. */
static const repeat_node *last_call_of(const search *on, const candidate *mark) {
    const repeat_node *last = mark->inside.last;
    const laps *series = laps_of(mark);
    for (size_t i = 1; i < on->all->nodes.count; i++) {
        const repeat_node *node = &on->all->nodes.items[i];
        if (node->signature && node->arrivals.count > 1 && node->arrivals.first_call >= series->first_call &&
            node->arrivals.first_call < series->last_call && node->end_ns > last->end_ns &&
            (node->path || node->site || node->arrivals.count == mark->count))
            last = node;
    }
    return last;
}

static bool is_near(int64_t ns, int64_t usual_ns) {
    return ns >= usual_ns - usual_ns / 4 && ns - usual_ns <= usual_ns / 4;
}

/* Computing that follows an iteration's last call is missing before the first, and is there after the last.
 */
static int64_t trailing_gap_ns(const candidate *mark, const repeat_node *last) {
    int64_t gap_ns = mark->burst > 1 ? 0 : laps_gap_ns(laps_of(mark)),
            first_ns = laps_of(mark)->first_gaps_ns[0];
    bool trails = !is_near(first_ns, gap_ns) &&
                  (first_ns < gap_ns ? last->gap_after_ns > gap_ns / 2 : is_near(last->gap_after_ns, gap_ns));
    return gap_ns >= WORK_NS && trails ? gap_ns : 0;
}

static main_loop describe(const search *on, const candidate *mark) {
    laps *series = &mark->node->arrivals;
    const repeat_node *first = mark->inside.first, *last = last_call_of(on, mark);
    main_loop found = {.count = mark->count,
                       .end_ns = last->end_ns,
                       .work_ns = on->all->clock.work_ns,
                       .first_call = {first->site, first->path, first->signature->label + 1U},
                       .trailing_ns = trailing_gap_ns(mark, last)};
    if (mark->burst == 1) {
        int64_t *calls = memory_zeroed(series->first.count + 1, sizeof *calls);
        for (size_t i = 1; i < series->first.count; i++)
            calls[i - 1] = series->first.items[i].call - series->first.items[i - 1].call;
        found.usual_calls = (uint64_t)median_of(calls, series->first.count ? series->first.count - 1 : 0);
        free(calls);
    }
    const laps *final = last->again ? &on->all->nodes.items[last->again].arrivals : &last->arrivals;
    laps_close(series, found.end_ns, final->last_call + 1);
    found.spans = spans_of(mark, series->count, found.end_ns);
    found.usual_ns = usual_of(&found.spans);
    found.start_ns = series->bins.items[0].start_ns;
    return found;
}

/* A loop may follow a long set-up, but one that most of the run follows is itself the set-up. */
static bool is_main(const main_loop *found, time_window period) {
    int64_t ns = span_of(found->start_ns, found->end_ns);
    return ns >= span_of(period.from_ns, period.to_ns) / 10 && ns >= span_of(found->end_ns, period.to_ns);
}

/* An interpreter has one path for all calls of a function, wherever its script makes them. So a few turns
 * prove a loop only if they are equally many calls apart, or if another place has about as many. */
static bool is_proven(const search *on, const candidate *mark) {
    const laps *series = laps_of(mark);
    bool is_even = true;
    for (size_t i = 2; i < series->first.count; i++)
        is_even &= series->first.items[i].call == i * series->first.items[1].call;
    for (const candidate *other = on->candidates.items; other < ARRAY_END(on->candidates); other++)
        is_even |= other != mark && is_own_loop(on, other) && other->count + 1 >= mark->count &&
                   other->count <= mark->count + 1;
    return is_even || mark->count >= FEWEST_BY_FUNCTION;
}

main_loop main_loop_find(repeats *all, time_window period, bool is_whole) {
    search on = {all, contents_of(all), .is_whole = is_whole};
    list_candidates(&on);
    keep_lasting(&on);
    rate chosen = on.candidates.count ? choose(&on) : (rate){0};
    main_loop found =
        chosen.first && is_proven(&on, chosen.first) ? describe(&on, chosen.first) : (main_loop){0};
    if (found.count && !is_main(&found, period)) {
        free(found.spans.items);
        found = (main_loop){0};
    }
    free(on.candidates.items);
    free(on.inside);
    return found;
}
