#include "analysis/stats/profile.h"

#include "analysis/stats/profile_rank.h"
#include "analysis/stats/profile_serialise.h"
#include "analysis/stats/profile_sums.h"
#include "analysis/stats/profile_words.h"
#include "pass/loop.h"
#include <stdlib.h>

/* ---- Merging ---- */

static void add_call(profile_call *call, profile_call *more) {
    sums_add(&call->sums, &more->sums);
    spread_merge(&call->time, more->time);
    call->longest_ns = greater(call->longest_ns, more->longest_ns);
    call->unrecorded += more->unrecorded;
    call->untimed += more->untimed;
    call->failed += more->failed;
    call->empty_polls += more->empty_polls;
    counters_add(&call->counters, &more->counters);
    counters_free(&more->counters);
}

static unsigned label_at(const profile *part, size_t index) {
    return index < part->calls.count ? part->calls.items[index].signature->label : DUMPI_LABEL_LIMIT;
}

/* A part that lacks a function has spent no time in it, and its first rank stands for that. */
static profile_call take_call(const profile *part, size_t *index, unsigned label) {
    if (label_at(part, *index) == label)
        return part->calls.items[(*index)++];
    return (profile_call){.signature = dumpi_signature_of(label),
                          .time = spread_of(part->ranks.items[0].rank, 0)};
}

static void merge_calls(profile *part, profile *higher) {
    __typeof__(part->calls) merged = {0};
    for (size_t own = 0, other = 0; own < part->calls.count || other < higher->calls.count;) {
        unsigned label = (unsigned)lesser(label_at(part, own), label_at(higher, other));
        profile_call call = take_call(part, &own, label), more = take_call(higher, &other, label);
        add_call(&call, &more);
        *ARRAY_ADD(merged) = call;
    }
    free(part->calls.items);
    part->calls = merged;
    higher->calls.count = 0;
}

static void merge_groups(profile *part, const profile *higher, profile_axis axis) {
    for (size_t i = 0; i < higher->groups[axis].count; i++) {
        const profile_group *more = &higher->groups[axis].items[i];
        profile_group *group = group_like(part, axis, more);
        group_add(group, more);
        if (!group->ranks)
            group->time = more->time;
        spread_merge(&group->time, more->time);
        group->ranks += more->ranks;
    }
}

static void merge_sizes(profile_size *classes, const profile_size *more) {
    for (size_t i = 0; i < PROFILE_SIZE_CLASSES; i++) {
        classes[i].count += more[i].count;
        add_to(&classes[i].bytes, more[i].bytes);
    }
}

/* Adds a part of higher ranks, from which it takes what it keeps. */
static void profile_merge(profile *part, profile *higher) {
    if (!part->ranks.count) {
        *part = *higher;
        *higher = (profile){0};
    }
    if (!higher->ranks.count)
        return;
    part->timed |= higher->timed;
    part->has_cpu |= higher->has_cpu;
    part->unreturned += higher->unreturned;
    merge_calls(part, higher);
    for (profile_traffic kind = 0; kind < SIZES_KINDS; kind++)
        merge_sizes(part->sizes[kind], higher->sizes[kind]);
    for (size_t i = 0; i < higher->threads.count; i++)
        *ARRAY_ADD(part->threads) = higher->threads.items[i];
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        merge_groups(part, higher, axis);
    for (size_t i = 0; i < higher->ranks.count; i++)
        *ARRAY_ADD(part->ranks) = higher->ranks.items[i];
    higher->ranks.count = 0;
}

/* ---- Reading ---- */

typedef struct profiling {
    profile_request request;
    unsigned how;
    exchanges matched;
    profile *whole;
} profiling;

static void serialise_profiling(serialiser *data, void *context, run_input *in) {
    (void)in;
    profiling *all = context;
    SERIALISE(data, *all);
    SERIALISE_ARRAY(data, all->matched);
}

static void free_profiling(void *context) {
    free(((profiling *)context)->matched.items);
}

static void read_rank(void *context, loop_piece *piece) {
    const profiling *all = context;
    reader from;
    if (!reader_open_events(&from, piece, piece->in->ranks[piece->index], all->how, DUMPI_STREAM_POLLING))
        return;
    /* A region that is open at the last selected time ends later. */
    if (dumpi_trace_describe(from.trace)->name_count)
        from.to_ns = INT64_MAX;
    profile_read_rank(piece->result, &from, &all->request, &all->matched);
    reader_close(&from);
}

static void gather_rank(void *context, loop_piece *piece) {
    profile_merge(((profiling *)context)->whole, piece->result);
}

static void free_part(void *part) {
    profile_free(part);
}

static void profile_read(run_input *in, profiling all) {
    static const loop reading = {
        sizeof(profile),   read_rank,           gather_rank,       free_part,
        sizeof(profiling), serialise_profiling, profile_serialise, .release_context = free_profiling};
    *all.whole = (profile){0};
    loop_run((loop_plan){&reading, in, in->rank_count, .context = &all});
    free_profiling(&all);
}

/* ---- Concluding ---- */

static int by_weight(const profile_sums *left, const profile_sums *right) {
    return left->time_ns != right->time_ns ? COMPARE(right->time_ns, left->time_ns)
                                           : COMPARE(right->count, left->count);
}

static int by_call_weight(const void *left_item, const void *right_item) {
    const profile_call *left = left_item, *right = right_item;
    int order = by_weight(&left->sums, &right->sums);
    return order ? order : strcmp(left->signature->name, right->signature->name);
}

static int by_group_weight(const void *left_item, const void *right_item) {
    const profile_group *left = left_item, *right = right_item;
    int order = COMPARE(right->total_ns, left->total_ns);
    order = order ? order : by_weight(&left->sums, &right->sums);
    order = order ? order : strcmp(left->name, right->name);
    return order || !left->signature ? order : strcmp(left->signature->name, right->signature->name);
}

static void sum_ranks(profile *result) {
    for (size_t i = 0; i < result->ranks.count; i++) {
        const profile_rank *rank = &result->ranks.items[i];
        profile_spread own = spread_of(rank->rank, span_of(rank->setup_ns, rank->sums.time_ns));
        if (!i)
            result->time = own;
        spread_merge(&result->time, own);
        sums_add(&result->all, &rank->sums);
        result->run_ns = greater(result->run_ns, rank->run_ns);
        add_to(&result->thread_ns, rank->thread_ns);
        add_to(&result->setup_ns, rank->setup_ns);
        polling_add(&result->polling, rank->polling);
        result->thread_count += rank->threads;
        counters_add(&result->counters, &rank->counters);
    }
}

static void profile_conclude(profile *result, const run_input *in, const profile_request *request) {
    int64_t rank_count = greater(1, (int64_t)result->ranks.count);
    result->size = in->about->size;
    sum_ranks(result);
    if (result->ranks.count)
        result->cores = crowding_of(&result->ranks.items->use, result->ranks.count, sizeof(profile_rank));
    result->time.mean = span_of(result->setup_ns, result->all.time_ns) / rank_count;
    for (size_t i = 0; i < result->calls.count; i++)
        result->calls.items[i].time.mean = result->calls.items[i].sums.time_ns / rank_count;
    ARRAY_SORT(result->calls, by_call_weight);
    table_free(&result->group_positions);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        for (size_t i = 0; i < result->groups[axis].count; i++) {
            profile_group *group = &result->groups[axis].items[i];
            group->time.mean = group->sums.time_ns / group->ranks;
        }
        ARRAY_SORT(result->groups[axis], by_group_weight);
    }
    profile_add_findings(result, &in->choice);
    profile_add_caveats(result, in, request);
}

static bool has_unsized_exchanges(const profile *result) {
    for (size_t i = 0; i < result->calls.count; i++)
        if (result->calls.items[i].sums.at_most && exchange_is_call(result->calls.items[i].signature))
            return true;
    return false;
}

void profile_compute(profile *result, run_input *in, const profile_request *request) {
    profile_read(in, (profiling){*request, .whole = result});
    if (has_unsized_exchanges(result)) {
        profile_free(result);
        profile_read(in, (profiling){*request, READ_QUIETLY, exchanges_match(in), result});
    }
    profile_conclude(result, in, request);
}

void profile_free(profile *result) {
    for (size_t i = 0; i < result->calls.count; i++)
        counters_free(&result->calls.items[i].counters);
    free(result->calls.items);
    for (size_t i = 0; i < result->ranks.count; i++)
        counters_free(&result->ranks.items[i].counters);
    free(result->ranks.items);
    free(result->threads.items);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        for (size_t i = 0; i < result->groups[axis].count; i++)
            group_free(&result->groups[axis].items[i]);
        free(result->groups[axis].items);
    }
    counters_free(&result->counters);
    words_free(&result->findings);
    caveats_free(&result->limits);
    table_free(&result->group_positions);
    *result = (profile){0};
}
