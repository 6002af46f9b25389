#include "analysis/stats/profile.h"

#include "analysis/stats/profile_rank.h"
#include "analysis/stats/profile_sums.h"
#include "analysis/stats/role_sums.h"
#include "pass/loop.h"
#include <stdlib.h>

/* ---- Merging ---- */

static void merge_groups(profile *whole, const profile *part, uint32_t rank, profile_axis axis) {
    for (size_t i = 0; i < part->groups[axis].count; i++) {
        const profile_group *more = &part->groups[axis].items[i];
        profile_group *group = group_like(whole, axis, more);
        group_add(group, more);
        spread_add(&group->time, rank, more->sums.time_ns);
    }
}

static void merge_paths(profile *whole, const profile *part, uint32_t rank) {
    uint32_t *nodes = call_tree_merge(&whole->tree, &part->tree);
    for (size_t i = 0; i < part->paths.count; i++) {
        const profile_group *more = &part->paths.items[i];
        profile_group *group = path_entry(whole, nodes[more->node], more->signature);
        group_add(group, more);
        spread_add(&group->time, rank, more->sums.time_ns);
    }
    free(nodes);
}

/* Adds the profile of the next higher rank, and takes over its entry in `ranks`. */
static void merge_rank(profile *whole, profile *part) {
    const profile_rank *own = part->ranks.items;
    whole->timed |= part->timed;
    whole->has_cpu |= part->has_cpu;
    whole->unreturned += part->unreturned;
    calls_merge(whole, whole->ranks.count ? &whole->ranks.items->rank : NULL, part, own->rank);
    if (part->has_sketch)
        role_sums_add(whole, part);
    for (profile_traffic kind = 0; kind < SIZES_KINDS; kind++) {
        for (size_t i = 0; i < PROFILE_SIZE_CLASSES; i++) {
            whole->sizes[kind][i].count += part->sizes[kind][i].count;
            add_to(&whole->sizes[kind][i].bytes, part->sizes[kind][i].bytes);
        }
    }
    for (size_t i = 0; i < part->threads.count; i++)
        *ARRAY_ADD(whole->threads) = part->threads.items[i];
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        merge_groups(whole, part, own->rank, axis);
    if (part->paths.count)
        merge_paths(whole, part, own->rank);
    function_times_merge(&whole->functions, &part->functions);
    run_code_merge(&whole->code, &part->code);
    iterations_merge(&whole->repeated, &part->repeated);
    time_slices_merge(&whole->slices, &part->slices);
    rank_merge(whole, own);
    part->ranks.count = 0;
}

/* ---- Reading ---- */

typedef struct profiling {
    unsigned tables;
    unsigned how;
    isendrecv_sizes matched;
    profile *whole;
    const profile_observer *observer;
} profiling;

static void serialise_profiling(serialiser *data, void *context, run_input *in) {
    (void)in;
    profiling *all = context;
    SERIALISE(data, *all);
    SERIALISE_ARRAY(data, all->matched);
}

static void serialise_counters(serialiser *data, profile_counters *list) {
    SERIALISE_ARRAY(data, *list);
    for (size_t i = 0; i < list->count; i++)
        serialise_text(data, &list->items[i].name);
}

static void serialise_groups(serialiser *data, profile_groups *list) {
    SERIALISE_ARRAY(data, *list);
    for (size_t i = 0; i < list->count; i++) {
        serialise_text(data, &list->items[i].name);
        serialise_signature(data, &list->items[i].signature);
        serialise_counters(data, &list->items[i].counters);
    }
}

/* The profile of one rank has no findings, caveats, totals or `group_positions`. */
static void serialise_part(serialiser *data, void *result) {
    profile *part = result;
    SERIALISE(data, *part);
    SERIALISE_ARRAY(data, part->threads);
    SERIALISE_ARRAY(data, part->calls);
    for (size_t i = 0; i < part->calls.count; i++) {
        serialise_signature(data, &part->calls.items[i].signature);
        serialise_counters(data, &part->calls.items[i].counters);
    }
    SERIALISE_ARRAY(data, part->ranks);
    for (size_t i = 0; i < part->ranks.count; i++)
        serialise_counters(data, &part->ranks.items[i].counters);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        serialise_groups(data, &part->groups[axis]);
    serialise_groups(data, &part->paths);
    call_tree_serialise(data, &part->tree);
    function_times_serialise(data, &part->functions);
    run_code_serialise(data, &part->code);
    iterations_serialise(data, &part->repeated);
    SERIALISE_ARRAY(data, part->slices.all);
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
    ((profile *)piece->result)->observer = all->observer;
    profile_read_rank(piece->result, &from, all->tables, &all->matched);
    reader_close(&from);
}

static void gather_rank(void *context, loop_piece *piece) {
    profile *part = piece->result;
    const profiling *all = context;
    if (part->observed)
        all->observer->gather(all->observer->context, part, !all->whole->ranks.count);
    if (part->ranks.count)
        merge_rank(all->whole, part);
}

static void free_part(void *part) {
    profile_free(part);
}

static void profile_read(run_input *in, profiling all) {
    static const loop reading = {
        sizeof(profile),   read_rank,           gather_rank,    free_part,
        sizeof(profiling), serialise_profiling, serialise_part, .release_context = free_profiling};
    *all.whole = (profile){0};
    loop_run((loop_plan){&reading, in, in->rank_count, .context = &all, .is_local = all.observer});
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
    order = order ? order : left->name ? strcmp(left->name, right->name) : COMPARE(left->node, right->node);
    return order || !left->signature ? order : strcmp(left->signature->name, right->signature->name);
}

static void conclude_groups(profile_groups *list) {
    for (size_t i = 0; i < list->count; i++)
        list->items[i].time.mean = list->items[i].sums.time_ns / list->items[i].time.ranks;
    ARRAY_SORT(*list, by_group_weight);
}

efficiency profile_efficiency(const profile *some, int64_t period_ns) {
    bool is_by_cpu = some->cores.is_descheduled;
    workload load = {0};
    for (const profile_rank *rank = some->ranks.items; rank < ARRAY_END(some->ranks); rank++)
        workload_add(&load, rank->rank,
                     is_by_cpu ? cpu_use_of_computing(&rank->use, rank->compute_ns) : rank->compute_ns,
                     rank->polling.doubtful_ns);
    efficiency rated = efficiency_rate(&load, period_ns, is_by_cpu);
    rated.is_hybrid = is_hybrid(&some->cores.processes);
    return rated;
}

/* Hosts whose clocks were never compared are taken to leave MPI_Init together. */
static void rate_efficiency(profile *result, const run_input *in) {
    uint32_t doubts = caveats_doubts_with_totals(in);
    /* Of selected times, a rank's totals tell nothing. */
    for (dumpi_totals_kind kind = 0; selection_by_time(&in->choice) && kind < TOTALS_KINDS; kind++)
        if (dumpi_totals_follow_calls(kind) && in->totals.ranks[kind].count &&
            in->choice.to_ns >= in->totals.least_ns[kind])
            doubts |= DUMPI_DOUBT_FILTERED;
    result->knows_computing =
        !in->choice.calls_text && !(doubts & (DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED));
    int64_t begin_ns = INT64_MAX, end_ns = INT64_MIN, longest_ns = 0;
    for (size_t i = 0; i < result->ranks.count; i++) {
        const profile_rank *rank = &result->ranks.items[i];
        result->knows_computing &= !rank->may_overlap;
        if (rank->begin_ns >= rank->end_ns)
            continue;
        begin_ns = lesser(begin_ns, rank->begin_ns);
        end_ns = greater(end_ns, rank->end_ns);
        longest_ns = greater(longest_ns, span_of(rank->begin_ns, rank->end_ns));
    }
    result->period_ns = longest_ns && !(doubts & DUMPI_DOUBT_CLOCKS) ? span_of(begin_ns, end_ns) : longest_ns;
    if (!result->knows_computing)
        return;
    result->efficiency = profile_efficiency(result, result->period_ns);
    for (size_t i = 0; i < result->by_role.count; i++)
        result->by_role.items[i].efficiency =
            profile_efficiency(&result->by_role.items[i], result->period_ns);
}

static void prepare_code(profile *result, const run_input *in) {
    run_code *code = &result->code;
    code->run = in->run;
    selection_window(&in->choice, in->origin_ns, &code->window.from_ns, &code->window.to_ns);
    code->run_ns = result->knows_computing ? result->period_ns : 0;
    for (size_t i = 0; i < result->ranks.count; i++)
        add_to(&code->all_ns, span_of(result->ranks.items[i].begin_ns, result->ranks.items[i].end_ns));
    code->is_descheduled = result->cores.is_descheduled;
}

static void conclude_calls(profile *result) {
    int64_t rank_count = greater(1, (int64_t)result->ranks.count);
    result->time.mean = span_of(result->setup_ns, result->all.time_ns) / rank_count;
    for (size_t i = 0; i < result->calls.count; i++)
        result->calls.items[i].time.mean = result->calls.items[i].sums.time_ns / rank_count;
    ARRAY_SORT(result->calls, by_call_weight);
}

static void conclude_roles(profile *result) {
    role_sums_conclude(result);
    for (size_t i = 0; i < result->by_role.count; i++) {
        profile *some = &result->by_role.items[i];
        some->cores.is_descheduled = result->cores.is_descheduled;
        for (size_t k = 0; k < some->ranks.count; k++)
            process_sums_add(&some->cores.processes, &some->ranks.items[k].use.process);
        conclude_calls(some);
    }
}

static void conclude_times(profile *result, const run_input *in, unsigned tables) {
    enum { MOST_SLICES = 25 };
    result->origin_ns = in->origin_ns;
    time_slices_conclude(&result->slices, MOST_SLICES);
    iterations_conclude(&result->repeated, in->origin_ns,
                        dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_CLOCKS);
    if (tables & (1U << PROFILE_TIMES | PROFILE_WITH_STALLS))
        iterations_name(&result->repeated, &result->code, ITERATIONS_MOST_SLOW);
}

static void profile_conclude(profile *result, const run_input *in, unsigned tables) {
    result->size = in->about->size;
    if (result->ranks.count)
        result->cores = contention_of(&result->ranks.items->use, result->ranks.count, sizeof(profile_rank));
    conclude_calls(result);
    conclude_roles(result);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        conclude_groups(&result->groups[axis]);
    conclude_groups(&result->paths);
    function_times_conclude(&result->functions);
    if (tables & PROFILE_WITH_EFFICIENCY)
        rate_efficiency(result, in);
    prepare_code(result, in);
    roles_assign(&result->roles, &result->code);
    roles_name(&result->roles, &result->code);
    conclude_times(result, in, tables);
    profile_add_findings(result, in);
    run_code_free(&result->code);
    profile_add_caveats(result, in, tables);
}

static bool has_unsized_isendrecv(const profile *result) {
    for (size_t i = 0; i < result->calls.count; i++)
        if (result->calls.items[i].sums.at_most && is_isendrecv(result->calls.items[i].signature))
            return true;
    return false;
}

void profile_compute(profile *result, run_input *in, unsigned tables) {
    profile_observe(result, in, tables, NULL);
}

void profile_observe(profile *result, run_input *in, unsigned tables, const profile_observer *observer) {
    profile_read(in, (profiling){tables, .whole = result, .observer = observer});
    if (has_unsized_isendrecv(result)) {
        profile_free(result);
        profile_read(in, (profiling){tables, READ_QUIETLY, isendrecv_match(in), result, observer});
    }
    profile_conclude(result, in, tables);
}

static void free_groups(profile_groups *list) {
    for (size_t i = 0; i < list->count; i++)
        group_free(&list->items[i]);
    free(list->items);
}

// NOLINTNEXTLINE(misc-no-recursion): a role's profile has no roles
void profile_free(profile *result) {
    for (size_t i = 0; i < result->calls.count; i++)
        counters_free(&result->calls.items[i].counters);
    free(result->calls.items);
    for (size_t i = 0; i < result->ranks.count; i++)
        counters_free(&result->ranks.items[i].counters);
    free(result->ranks.items);
    free(result->threads.items);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        free_groups(&result->groups[axis]);
    free_groups(&result->paths);
    call_tree_free(&result->tree);
    function_times_free(&result->functions);
    iterations_free(&result->repeated);
    roles_free(&result->roles);
    for (size_t i = 0; i < result->by_role.count; i++)
        profile_free(&result->by_role.items[i]);
    free(result->by_role.items);
    free(result->slices.all.items);
    counters_free(&result->counters);
    words_free(&result->findings);
    free(result->spots.items);
    caveats_free(&result->caveats);
    run_code_free(&result->code);
    table_free(&result->group_positions);
    free(result->observed);
    *result = (profile){0};
}
