/* Each moment that a precedence names is a node, whose value is its host's offset then, less what the
 * calendar clocks say. Precedences bound the differences between hosts, and a limit on the drift those
 * between one host's nodes. The limit is the lowest that leaves a solution. */
#include "align/offsets.h"

#include "align/constraints.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The most by which the kernel slews a clock. Errors allow for so much drift, or for twice what was seen. */
#define LEAST_DRIFT_FEARED 500e-6
/* Where the bounds are far apart, the offset keeps this far from them. */
#define MARGIN_NS 50000.0
/* Covers the tolerance, and the rounding to whole nanoseconds. */
#define ROUNDING_NS 4.0

enum { REFERENCE_NODE = 0, RATE_FITS = 3, MOST_LATENCY_NS = 4096, LEAST_LATENCY_NS = 128 };

static const double drifts[] = {0, 1e-7, 1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.3};

typedef struct node {
    uint32_t host;
    int64_t local_ns;
} node;

typedef struct host_nodes {
    size_t first, end;
    double rate, drift; /* its offset changes by the first per ns, give or take the second */
    int64_t base_ns;
} host_nodes;

typedef struct solver {
    const evidence *all;
    size_t host_count, node_count, drift_count; /* of the constraints, those of the drift come first */
    host_nodes *hosts;
    node *nodes; /* by host and time; the first stands for all moments of the first host */
    constraints system;
    double *low, *high, *value, *other;
} solver;

static int by_host_and_time(const void *left_item, const void *right_item) {
    const node *left = left_item, *right = right_item;
    if (left->host != right->host)
        return left->host < right->host ? -1 : 1;
    return (left->local_ns > right->local_ns) - (left->local_ns < right->local_ns);
}

static node node_at(uint32_t host, int64_t local_ns) {
    return (node){host, host ? local_ns : 0};
}

static uint32_t find_node(const solver *on, uint32_t host, int64_t local_ns) {
    node wanted = node_at(host, local_ns);
    const host_nodes *own = &on->hosts[host];
    const node *found =
        bsearch(&wanted, on->nodes + own->first, own->end - own->first, sizeof wanted, by_host_and_time);
    return (uint32_t)(found - on->nodes);
}

static double clamp(double value, double least, double most) {
    return value < least ? least : value > most ? most : value;
}

static int64_t whole_ns(double ns) {
    return (int64_t)clamp(ns + (ns < 0 ? -0.5 : 0.5), -0x1p59, 0x1p59);
}

/* ---- The system ---- */

static void list_nodes(solver *on, const precedence *items, size_t count) {
    size_t listed = 0;
    for (uint32_t host = 0; host < on->host_count; host++) {
        on->nodes[listed++] = node_at(host, evidence_host(on->all, host)->first_ns);
        on->nodes[listed++] = node_at(host, evidence_host(on->all, host)->last_ns);
    }
    for (size_t i = 0; i < count; i++) {
        on->nodes[listed++] = node_at(items[i].from, items[i].before_ns);
        on->nodes[listed++] = node_at(items[i].to, items[i].after_ns);
    }
    qsort(on->nodes, listed, sizeof *on->nodes, by_host_and_time);
    for (size_t i = 0; i < listed; i++) {
        node next = on->nodes[i];
        if (i && by_host_and_time(&next, &on->nodes[on->node_count - 1]) == 0)
            continue;
        host_nodes *own = &on->hosts[next.host];
        own->first = own->end ? own->first : on->node_count;
        on->nodes[on->node_count++] = next;
        own->end = on->node_count;
    }
    on->system.variables = on->node_count;
    on->drift_count = 2 * (on->node_count - on->host_count);
}

static void list_precedences(solver *on, const precedence *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const precedence *item = &items[i];
        int64_t gap_ns =
            item->before_ns + on->hosts[item->from].base_ns - item->after_ns - on->hosts[item->to].base_ns;
        on->system.items[on->drift_count + i] =
            (constraint){find_node(on, item->from, item->before_ns), find_node(on, item->to, item->after_ns),
                         (double)gap_ns + ROUNDING_NS};
    }
}

static void list_drifts(solver *on) {
    constraint *forward = on->system.items, *backward = forward + on->drift_count;
    for (uint32_t i = 1; i < on->node_count; i++) {
        if (on->nodes[i].host != on->nodes[i - 1].host)
            continue;
        const host_nodes *own = &on->hosts[on->nodes[i].host];
        double span = (double)(on->nodes[i].local_ns - on->nodes[i - 1].local_ns);
        *forward++ = (constraint){i - 1, i, (own->rate - own->drift) * span};
        *--backward = (constraint){i, i - 1, -(own->rate + own->drift) * span};
    }
}

/* The least and the most that each node can be. */
static bool find_bounds(solver *on) {
    list_drifts(on);
    for (size_t i = 0; i < on->node_count; i++) {
        on->low[i] = i == REFERENCE_NODE ? 0 : -INFINITY;
        on->high[i] = i == REFERENCE_NODE ? 0 : INFINITY;
        on->other[i] =
            0; /* from here every contradiction shows, also among hosts that the first never meets */
    }
    return constraints_raise(&on->system, on->other) && constraints_raise(&on->system, on->low) &&
           constraints_lower(&on->system, on->high);
}

/* Returns its place in `drifts`, or `limit` if it is not below that. */
static size_t find_least_drift(solver *on, size_t limit) {
    size_t step = 0;
    for (; step < limit; step++) {
        for (size_t host = 0; host < on->host_count; host++)
            on->hosts[host].drift = drifts[step];
        if (find_bounds(on))
            break;
    }
    return step;
}

/* ---- Choosing a solution ---- */

/* A line through the middle of the bounds, in which the tightest count most. */
static double fit_rate(const solver *on, const host_nodes *own) {
    double weights = 0, mean_time = 0, mean_value = 0, variance = 0, covariance = 0;
    for (size_t i = own->first; i < own->end; i++) {
        double width = on->high[i] - on->low[i] + 1000, weight = 1 / (width * width);
        if (!isfinite(width))
            return 0;
        double time = (double)(on->nodes[i].local_ns - on->nodes[own->first].local_ns),
               value = (on->low[i] + on->high[i]) / 2;
        double from_mean = time - mean_time;
        weights += weight;
        mean_time += from_mean * weight / weights;
        mean_value += (value - mean_value) * weight / weights;
        variance += weight * from_mean * (time - mean_time);
        covariance += weight * from_mean * (value - mean_value);
    }
    return variance > 0 ? clamp(covariance / variance, -0.3, 0.3) : 0;
}

/* With each host's steady drift taken out, less is left to allow for, and durations are distorted less. */
static bool find_rates(solver *on) {
    for (size_t host = 0; host < on->host_count; host++)
        on->hosts[host].rate = 0;
    size_t step = find_least_drift(on, COUNT_OF(drifts));
    if (step == COUNT_OF(drifts))
        return false;
    for (int fits = 0; step > 0 && fits < RATE_FITS; fits++) {
        for (size_t host = 1; host < on->host_count; host++) {
            on->value[host] = on->hosts[host].rate;
            on->hosts[host].rate = fit_rate(on, &on->hosts[host]);
        }
        size_t next = find_least_drift(on, step + 1);
        if (next > step) {
            for (size_t host = 1; host < on->host_count; host++)
                on->hosts[host].rate = on->value[host];
            return find_least_drift(on, step + 1) <= step;
        }
        step = next;
    }
    return true;
}

/* Ranks leave MPI_Init and MPI_Finalize at about the same time. */
static double guess_from_meetings(const solver *on, node at) {
    const meeting *own = evidence_host(on->all, at.host)->meetings,
                  *first = evidence_host(on->all, 0)->meetings;
    double guesses[MEETINGS] = {0};
    for (size_t i = 0; i < MEETINGS; i++)
        guesses[i] = own[i].is_known && first[i].is_known
                         ? (double)(first[i].left_ns - own[i].left_ns - on->hosts[at.host].base_ns)
                         : guesses[0];
    double span = (double)(own[MEETING_FINALIZE].left_ns - own[MEETING_INIT].left_ns);
    double share = span > 0 ? (double)(at.local_ns - own[MEETING_INIT].left_ns) / span : 0;
    return guesses[0] + (guesses[1] - guesses[0]) * clamp(share, 0, 1);
}

/* The bounds are jagged between the precedences that pruning has left, and a clock is not. So each value
 * becomes the mean of those around it, along the host's steady drift. */
static void smooth(solver *on, const host_nodes *own) {
    const node *nodes = on->nodes;
    int64_t start_ns = nodes[own->first].local_ns, end_ns = nodes[own->end - 1].local_ns;
    double reach = (double)(end_ns - start_ns) / (double)evidence_slice_count(on->all), sum = 0;
    for (size_t i = own->first, from = i, to = i; i < own->end; i++) {
        int64_t now_ns = nodes[i].local_ns;
        for (; to < own->end && (double)(nodes[to].local_ns - now_ns) <= reach; to++)
            sum += on->other[to] - own->rate * (double)(nodes[to].local_ns - start_ns);
        for (; (double)(now_ns - nodes[from].local_ns) > reach; from++)
            sum -= on->other[from] - own->rate * (double)(nodes[from].local_ns - start_ns);
        if ((double)(now_ns - start_ns) >= reach && (double)(end_ns - now_ns) >= reach)
            on->value[i] = sum / (double)(to - from) + own->rate * (double)(now_ns - start_ns);
    }
}

static void tighten(solver *on, double ns) {
    for (size_t i = on->drift_count; i < on->system.count; i++)
        on->system.items[i].least += ns;
}

/* A solution that leaves a message no time at all would break many like it that were pruned. Returns the time
 * that it has made every one take. */
static double require_latency(solver *on) {
    for (int ns = MOST_LATENCY_NS;; ns = ns > LEAST_LATENCY_NS ? ns / 2 : 0) {
        tighten(on, ns);
        if (find_bounds(on) || !ns)
            return ns;
        tighten(on, -ns);
    }
}

/* The middle of tight bounds, and otherwise the calendar's word if they allow it. The least solution above
 * those values and the greatest below them have a mean that is a solution too. */
static void choose_values(solver *on) {
    double latency_ns = on->all->is_pruned && on->hosts[1].drift > 0 ? require_latency(on) : 0;
    for (size_t i = 0; i < on->node_count; i++) {
        double low = on->low[i], high = on->high[i], margin = clamp((high - low) / 2, 0, MARGIN_NS);
        double guess = low <= 0 && high >= 0 ? 0 : guess_from_meetings(on, on->nodes[i]);
        on->value[i] = on->other[i] = clamp(guess, low + margin, high - margin);
    }
    for (size_t host = 1; on->all->is_pruned && host < on->host_count; host++)
        smooth(on, &on->hosts[host]);
    memcpy(on->other, on->value, on->node_count * sizeof *on->value);
    constraints_raise(&on->system, on->value);
    constraints_lower(&on->system, on->other);
    for (size_t i = 0; i < on->node_count; i++)
        on->value[i] = (on->value[i] + on->other[i]) / 2;
    tighten(on, -latency_ns);
}

/* ---- The result ---- */

static bool list_knots(const solver *on, const host_nodes *own, arena *pool, clock_model *model) {
    size_t count = own->end - own->first;
    clock_knot *knots = arena_take(pool, count * sizeof *knots);
    for (size_t i = 0; knots && i < count; i++)
        if (own->drift > 0 || i == 0 || i == count - 1)
            knots[model->knot_count++] = (clock_knot){on->nodes[own->first + i].local_ns,
                                                      own->base_ns + whole_ns(on->value[own->first + i])};
    model->knots = knots;
    return knots != NULL;
}

/* They stand at the end of MPI_Init and at the start of MPI_Finalize. */
static void place_samples(const host_clock *host, clock_model *model) {
    const meeting *init = &host->meetings[MEETING_INIT], *finalize = &host->meetings[MEETING_FINALIZE];
    model->sample_count = finalize->is_known ? 2 : 1;
    model->samples[0].local_ns = init->is_known ? init->left_ns : host->first_ns;
    model->samples[1].local_ns = finalize->is_known ? finalize->entered_ns : model->samples[0].local_ns;
    for (size_t i = 0; i < COUNT_OF(model->samples); i++)
        model->samples[i].offset_ns =
            clock_correct(model, model->samples[i].local_ns) - model->samples[i].local_ns;
}

/* Each sample's error holds for its half of the run, or for all of it. */
static void state_errors(const solver *on, const host_nodes *own, clock_model *model) {
    dumpi_clock_sample *samples = model->samples;
    bool is_lone = model->sample_count == 1;
    int64_t middle_ns =
        is_lone ? INT64_MAX : samples[0].local_ns + (samples[1].local_ns - samples[0].local_ns) / 2;
    for (size_t i = own->first; i < own->end; i++) {
        int64_t before_ns = on->nodes[i - (i > own->first)].local_ns,
                after_ns = on->nodes[i + (i + 1 < own->end)].local_ns;
        double above = on->high[i] - on->value[i], below = on->value[i] - on->low[i];
        if (!isfinite(above + below))
            model->sample_count = 0;
        int64_t error_ns = whole_ns((above > below ? above : below) + ROUNDING_NS);
        if (after_ns > samples[0].local_ns && before_ns <= middle_ns && error_ns > samples[0].error_ns)
            samples[0].error_ns = error_ns;
        if (!is_lone && after_ns >= middle_ns && before_ns < samples[1].local_ns &&
            error_ns > samples[1].error_ns)
            samples[1].error_ns = error_ns;
    }
}

static bool make_models(solver *on, bool is_solved, arena *pool, clock_model *models) {
    for (size_t host = 1; host < on->host_count; host++) {
        host_nodes *own = &on->hosts[host];
        if (!list_knots(on, own, pool, &models[host]))
            return false;
        double seen = 2 * (own->drift + (own->rate < 0 ? -own->rate : own->rate));
        own->drift = seen > LEAST_DRIFT_FEARED ? seen : LEAST_DRIFT_FEARED;
        own->rate = 0;
    }
    bool is_bounded = is_solved && find_bounds(on);
    for (size_t host = 1; is_bounded && host < on->host_count; host++) {
        place_samples(evidence_host(on->all, host), &models[host]);
        state_errors(on, &on->hosts[host], &models[host]);
    }
    return true;
}

/* No rank leaves either call before all have entered it. */
static void add_meetings(evidence *all) {
    const meeting *first = evidence_host(all, 0)->meetings;
    for (uint32_t host = 1; host < evidence_host_count(all); host++) {
        const meeting *own = evidence_host(all, host)->meetings;
        for (size_t i = 0; i < MEETINGS; i++) {
            precedence both[] = {{0, host, first[i].entered_ns, own[i].left_ns},
                                 {host, 0, own[i].entered_ns, first[i].left_ns}};
            if (first[i].is_known && own[i].is_known)
                buffer_append(&all->precedences, both, sizeof both);
        }
    }
}

/* The standard does not promise that of those two calls, so they are dropped if the messages contradict them.
 */
static bool solve(solver *on, size_t certain_count, arena *pool, clock_model *models) {
    const precedence *items = (const void *)on->all->precedences.bytes;
    size_t count = on->all->precedences.length / sizeof *items;
    const host_clock *first = evidence_host(on->all, 0);
    for (size_t host = 1; host < on->host_count; host++) {
        const host_clock *own = evidence_host(on->all, host);
        int64_t apart_ns = time_since(own->epoch_ns, first->epoch_ns);
        bool is_sane = apart_ns < CLOCK_MOST_NS / 4 && apart_ns > -CLOCK_MOST_NS / 4;
        on->hosts[host].base_ns = own->has_epoch && first->has_epoch && is_sane ? apart_ns : 0;
    }
    list_nodes(on, items, count);
    list_precedences(on, items, count);
    on->system.count = on->drift_count + count;
    bool is_solved = find_rates(on);
    if (!is_solved) {
        on->system.count = on->drift_count + certain_count;
        is_solved = find_rates(on);
    }
    if (is_solved)
        choose_values(on);
    else
        memset(on->value, 0, on->node_count * sizeof *on->value);
    return make_models(on, is_solved, pool, models);
}

clock_model offsets_of_reference(const host_clock *host) {
    clock_model model = {0};
    if (host->meetings[MEETING_INIT].is_known)
        place_samples(host, &model);
    return model;
}

bool offsets_find(evidence *all, arena *pool, clock_model *models) {
    size_t certain_count = all->precedences.length / sizeof(precedence), hosts = evidence_host_count(all);
    if (!hosts)
        return true;
    add_meetings(all);
    size_t count = all->precedences.length / sizeof(precedence), nodes = 2 * (count + hosts);
    for (size_t host = 0; host < hosts; host++)
        models[host] = (clock_model){.has_epoch = evidence_host(all, 0)->has_epoch,
                                     .epoch_ns = evidence_host(all, 0)->epoch_ns};
    double *values = calloc(4 * nodes, sizeof *values);
    uint32_t *indices = calloc(2 * nodes, sizeof *indices);
    solver on = {.all = all,
                 .host_count = hosts,
                 .hosts = calloc(hosts, sizeof *on.hosts),
                 .nodes = calloc(nodes, sizeof *on.nodes),
                 .system.items = calloc(2 * nodes + count, sizeof(constraint))};
    bool found = values && indices && on.hosts && on.nodes && on.system.items && !all->precedences.failed;
    if (found) {
        on.system.causes = indices;
        on.system.visits = indices + nodes;
        on.low = values;
        on.high = values + nodes;
        on.value = values + 2 * nodes;
        on.other = values + 3 * nodes;
        found = solve(&on, certain_count, pool, models);
    }
    all->precedences.length = certain_count * sizeof(precedence);
    free(values);
    free(indices);
    free(on.hosts);
    free(on.nodes);
    free(on.system.items);
    return found;
}
