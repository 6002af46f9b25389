#include "analysis/stats/profile.h"

#include "analysis/code/suspects.h"
#include "analysis/stats/branches.h"
#include "lib/units.h"
#include "pass/single_calls.h"

enum { MOST_NAMED = 3 };

/* ---- Findings ---- */

uint64_t profile_unrecorded(const profile *result) {
    uint64_t count = 0;
    for (size_t i = 0; i < result->calls.count; i++)
        count += result->calls.items[i].unrecorded;
    return count;
}

/* What a trace lacks is known only for the whole run. */
static void print_calls_made(output *text, const profile *result, const selection *choice) {
    size_t ranks = result->ranks.count;
    uint64_t held = result->all.count, made = held + profile_unrecorded(result);
    bool is_part = selection_by_time(choice);
    if (made > held && !is_part)
        output_printf(text, "the trace holds %s of the %s calls that %s rank%s made,", units_count(held).text,
                      units_count(made).text, units_count(ranks).text, units_plural(ranks));
    else
        output_printf(text, "%s rank%s %s %s %scall%s", units_count(ranks).text, units_plural(ranks),
                      !is_part     ? "made"
                      : ranks == 1 ? "was in"
                                   : "were in",
                      units_count(held).text,
                      made > held          ? "recorded "
                      : choice->calls_text ? "selected "
                                           : "",
                      units_plural(held));
}

static void find_share(profile *result, const selection *choice) {
    output text = output_in_memory();
    bool is_part = choice->calls_text || profile_unrecorded(result);
    print_calls_made(&text, result, choice);
    if (result->timed && result->thread_ns > 0 && result->all.count) {
        int64_t rest_ns = span_of(result->setup_ns, result->thread_ns);
        units_text share = units_share(result->all.time_ns, result->thread_ns),
                   share_of_rest = units_share(span_of(result->setup_ns, result->all.time_ns), rest_ns);
        output_printf(&text, " %s %s; %s %s of the time",
                      selection_by_time(choice) ? "during the selected" : "in",
                      units_duration(result->run_ns).text, is_part ? "they take" : "MPI takes", share.text);
        if (result->thread_count > result->ranks.count)
            output_printf(&text, " summed over %s threads", units_count(result->thread_count).text);
        if (result->setup_ns > result->thread_ns / 100 && rest_ns &&
            strcmp(share.text, share_of_rest.text) != 0)
            output_printf(&text, ", or %s without %s start-up and shutdown", share_of_rest.text,
                          is_part ? "MPI's" : "its");
    } else if (text.at[-1] == ',') {
        text.at--;
    }
    words_take(&result->findings, output_release(&text));
}

static void find_listeners(profile *result) {
    profile_rank all = {0};
    for (size_t i = 0; i < result->ranks.count; i++) {
        all.listeners += result->ranks.items[i].listeners;
        add_to(&all.listener_ns, result->ranks.items[i].listener_ns);
        add_to(&all.listener_mpi_ns, result->ranks.items[i].listener_mpi_ns);
    }
    if (all.listener_mpi_ns > result->all.time_ns / 100)
        words_take(
            &result->findings,
            memory_printf("%s of that is in %s thread%s that only listen%s for messages; the others spend %s "
                          "of their time in MPI",
                          units_duration(all.listener_mpi_ns).text, units_count(all.listeners).text,
                          units_plural(all.listeners), all.listeners == 1 ? "s" : "",
                          units_share(span_of(all.listener_mpi_ns, result->all.time_ns),
                                      span_of(all.listener_ns, result->thread_ns))
                              .text));
}

static void add_share(output *text, const char *name, int64_t ns, int64_t mpi_ns) {
    output_printf(text, "%s%s (%s)", output_length(text) ? ", " : "the time in MPI goes to ", name,
                  units_share(ns, mpi_ns).text);
}

/* The shares are those of the tables. */
static void find_costliest(profile *result) {
    int64_t mpi_ns = result->all.time_ns, setup_ns = result->setup_ns > mpi_ns / 100 ? result->setup_ns : 0;
    int64_t least_ns = greater(span_of(result->setup_ns, mpi_ns) / 100, mpi_ns / 1000);
    output text = output_in_memory();
    for (size_t i = 0, named = 0; i < result->calls.count && named < MOST_NAMED; i++) {
        const profile_call *call = &result->calls.items[i];
        if (is_setup(call->signature) || is_region_edge(call->signature) || call->sums.time_ns <= least_ns)
            continue;
        if (setup_ns > call->sums.time_ns) {
            add_share(&text, "start-up and shutdown", setup_ns, mpi_ns);
            setup_ns = 0;
        }
        add_share(&text, call->signature->name, call->sums.time_ns, mpi_ns);
        named++;
    }
    if (setup_ns)
        add_share(&text, "start-up and shutdown", setup_ns, mpi_ns);
    if (output_length(&text))
        words_add(&result->findings, output_string(&text));
    output_free(&text);
}

static void find_waste(profile *result) {
    int64_t least_ns = span_of(result->setup_ns, result->thread_ns) / 50;
    ranking found = {0};
    if (result->polling.all_ns > least_ns)
        ranking_add(&found, result->polling.all_ns, finding_of_polling(result->polling));
    for (size_t i = 0; i < result->calls.count && result->calls.items[i].sums.time_ns > least_ns; i++) {
        const profile_call *call = &result->calls.items[i];
        (void)rank_small_accesses(&found, &result->code, call->signature, call->sums.count,
                                  greater(call->sums.bytes_read, call->sums.bytes_written),
                                  call->sums.time_ns);
    }
    ranking_move(&found, &result->findings, &result->spots);
}

/* The rank that spends least in MPI is often the one that the others wait for. */
static void find_imbalance(profile *result, const profile *some, bool has_calls) {
    const profile_spread *time = &some->time;
    int64_t rest_ns = span_of(some->setup_ns, some->thread_ns) / greater(1, (int64_t)some->ranks.count);
    if (time->min > time->max / 2 || span_of(time->min, time->max) <= rest_ns / 10)
        return;
    words_take(
        &result->findings,
        memory_printf("rank %u spends %s in MPI and rank %u only %s; 'dumpi waits' says who waits for whom%s",
                      time->max_rank, units_duration(time->max).text, time->min_rank,
                      units_duration(time->min).text, has_calls ? "" : ", from a trace"));
}

/* Ranks are compared only with their like. */
static void find_unevenness(profile *result, bool has_calls) {
    for (size_t i = 0; i < result->by_role.count || !i; i++) {
        const profile *some = result->by_role.count ? &result->by_role.items[i] : result;
        if (!lacks_cores(&result->cores))
            find_imbalance(result, some, has_calls);
        char *ranks = some == result ? NULL : ranges_named("rank", &result->roles.all.items[i].ranks),
             *uneven = efficiency_finding_among(&some->efficiency, ranks);
        if (uneven)
            words_take(&result->findings, uneven);
        free(ranks);
    }
}

static void find_roles(profile *result) {
    size_t count = result->by_role.count;
    if (!count)
        return;
    output text = output_in_memory();
    output_printf(&text, "the ranks have %zu roles:", count);
    for (size_t i = 0; i < count && i < MOST_NAMED + 1; i++) {
        const profile *some = &result->by_role.items[i];
        int64_t rest_ns = span_of(some->setup_ns, some->thread_ns);
        output_text(&text, i ? "; " : " ");
        role_print(&text, &result->roles.all.items[i]);
        if (some->timed && rest_ns)
            output_printf(&text, ", with %s%s in MPI",
                          units_share(span_of(some->setup_ns, some->all.time_ns), rest_ns).text,
                          i ? "" : " of the time");
    }
    output_text(&text, count > MOST_NAMED + 1 ? "; ..." : "");
    words_take(&result->findings, output_release(&text));
}

static void find_polling(profile *result) {
    uint64_t polls = 0;
    for (size_t i = 0; i < result->calls.count; i++)
        polls += result->calls.items[i].empty_polls;
    if (polls > result->all.count / 2)
        words_take(&result->findings,
                   memory_printf("%s of the calls are polls that found nothing",
                                 units_share((int64_t)polls, (int64_t)result->all.count).text));
}

/* The innermost branch that has most of the calls, or 0. One that has nearly all of its caller's is passed
 * over, since it tends to be a wrapper. */
static size_t main_source(const branches *all) {
    const branch *root = all->items;
    size_t found = 0;
    for (size_t i = root->first_callee; i;) {
        if (root[i].count <= root->count / 2) {
            i = root[i].next;
            continue;
        }
        uint64_t callers = root[root[i].caller].count;
        found = callers - root[i].count > callers / 10 ? i : found;
        i = root[i].first_callee;
    }
    return found;
}

/* The sums of all leaves below a function, on whatever path it is called. A tree has each name once. */
static branch sums_through(const branches *all, const char *name) {
    branch sums = {0};
    bool *is_below = memory_zeroed(all->count, sizeof *is_below);
    for (size_t i = 1; i < all->count; i++) {
        const branch *one = &all->items[i];
        is_below[i] = is_below[one->caller] || one->name == name;
        if (is_below[i] && one->signature) {
            sums.count += one->count;
            add_to(&sums.time_ns, one->time_ns);
        }
    }
    free(is_below);
    return sums;
}

static void find_source(profile *result, const profile_call *call) {
    branches all = branches_of(result, call->signature);
    size_t found = main_source(&all), node = all.items[found].signature ? all.items[found].caller : found;
    if (node >= CALL_TREE_FIRST_NAMED) {
        branch source = sums_through(&all, all.items[node].name);
        output text = output_in_memory();
        output_printf(&text, "%s of the %s calls of %s come from %s",
                      units_share((int64_t)source.count, (int64_t)all.items->count).text,
                      units_count(all.items->count).text, call->signature->name, all.items[node].name);
        if (all.items->time_ns > 0)
            output_printf(&text, ", with %s of their time",
                          units_share(source.time_ns, all.items->time_ns).text);
        words_take(&result->findings, output_release(&text));
    }
    free(all.items);
}

/* For the functions that have a twentieth of the time or of the calls. */
static void find_sources(profile *result) {
    enum { MOST_SOURCES = 5, FEWEST_CALLS = 10 };
    int64_t least_ns = span_of(result->setup_ns, result->all.time_ns) / 20;
    size_t end = result->findings.count + MOST_SOURCES;
    for (size_t i = 0; i < result->calls.count && result->findings.count < end; i++) {
        const profile_call *call = &result->calls.items[i];
        if (!is_setup(call->signature) && !is_region_edge(call->signature) &&
            call->sums.count >= FEWEST_CALLS &&
            (call->sums.time_ns > least_ns || call->sums.count > result->all.count / 20))
            find_source(result, call);
    }
}

/* Whether the finding of a slow iteration says all that this one would. */
static bool is_told_by(const slow_iteration *slow, int64_t cost_ns, const suspect *other) {
    return slow && stretch_name_is_known(&slow->name) && stretch_name_is_known(&other->name) &&
           stretch_names_overlap(&slow->name, &other->name) && other->cost_ns / 3 * 2 <= cost_ns;
}

/* Code that is at fault comes first. So does the function that computes most, since a run is sampled to learn
 * that. */
static void find_code(profile *result) {
    run_code *code = &result->code;
    suspects found = {0};
    ranking ranked = {0};
    const slow_iteration *slow = iterations_rank(&ranked, &result->repeated, code);
    int64_t slow_ns = slow ? ranked.items->cost_ns : 0;
    if (suspects_can_be_found(code))
        suspects_find(&found, code, false);
    if (suspects_can_be_found(code) && !found.count && code->ranks.items->is_sampled)
        suspects_find_computing(&found, code);
    for (size_t i = 0; i < found.count && i < MOST_NAMED; i++)
        if (!is_told_by(slow, slow_ns, &found.items[i]))
            ranking_add_at(&ranked, found.items[i].cost_ns, memory_copy_text(found.items[i].text),
                           stretch_name_spot(&found.items[i].name, found.items[i].worst));
    ranking_move(&ranked, &result->findings, &result->spots);
    suspects_free(&found);
}

void profile_add_findings(profile *result, const run_input *in) {
    find_code(result);
    if (lacks_cores(&result->cores))
        words_take(&result->findings, contention_finding(&result->cores));
    find_share(result, &in->choice);
    find_listeners(result);
    find_roles(result);
    if (is_hybrid(&result->cores.processes))
        words_take(&result->findings, hybrid_finding(&result->cores.processes));
    find_costliest(result);
    if (profile_has_paths(result))
        find_sources(result);
    find_waste(result);
    find_unevenness(result, single_calls_exist(in));
    find_polling(result);
    char *loop = iterations_summary(&result->repeated);
    if (loop)
        words_take(&result->findings, loop);
}

/* ---- Caveats ---- */

static void add_call_caveats(profile *result) {
    uint64_t unrecorded = profile_unrecorded(result), untimed = 0;
    for (size_t i = 0; i < result->calls.count; i++)
        untimed += result->calls.items[i].untimed;
    untimed -= result->unreturned;
    caveats_add_count(&result->caveats, "unrecorded", "the trace lacks ", unrecorded, "call",
                      " that the program made, so their time and bytes are unknown");
    if (untimed && !result->timed)
        caveats_add(&result->caveats, "no-times", "the trace has no wall times");
    else
        caveats_add_count(&result->caveats, "no-times", "the trace has no wall time for ", untimed, "call",
                          "");
    caveats_add_count(&result->caveats, "unreturned", "", result->unreturned, "call",
                      " never returned, with a time that is unknown");
}

static void add_group_caveats(profile *result, const run_input *in) {
    const ranges *rings = &in->totals.ranks[DUMPI_TOTALS_BESIDE_RING];
    bool has_dropped = false;
    for (size_t i = 0; i < in->rank_count; i++)
        has_dropped |= ranges_contain(rings, in->ranks[i]) &&
                       dumpi_atlas_doubts(in->atlas, (int32_t)in->ranks[i]) & DUMPI_DOUBT_DROPPED;
    if (has_dropped)
        caveats_add(&result->caveats, "flight-recorder",
                    "%s, so the figures by communicator and region are of each rank's own last stretch",
                    dumpi_doubt_text(DUMPI_DOUBT_DROPPED));
    caveats_add_single_calls(&result->caveats, in,
                             "the figures by communicator and region lack all that only the totals have");
}

static void add_sample_caveats(profile *result) {
    const function_times *sampled = &result->functions;
    if (!sampled->ranks)
        caveats_add(&result->caveats, "no-samples",
                    "the trace has no samples; 'dumpi run --sample' records them");
    else if (sampled->ranks < result->ranks.count)
        caveats_add(&result->caveats, "no-samples", "only %s of the %s ranks were sampled",
                    units_count(sampled->ranks).text, units_count(result->ranks.count).text);
    else if (sampled->is_partial)
        caveats_add(&result->caveats, "no-samples",
                    "some samples have no time of their own, and are left out of the selected times");
}

static void add_time_caveats(profile *result, const run_input *in) {
    if (run_input_has_totals(in) && !selection_by_time(&in->choice))
        caveats_add(&result->caveats, "profile", "%s",
                    in->choice.calls_text
                        ? "totals do not say when each function was called, so the slices lack their calls"
                        : "totals keep their sums only at intervals and have no iterations, so short slices "
                          "are interpolated");
    else if (result->timed && !result->repeated.loop.count && !in->choice.calls_text)
        caveats_add(&result->caveats, "no-iterations",
                    "the calls show no main loop that the ranks share, so there are no iterations");
}

void profile_add_caveats(profile *result, const run_input *in, unsigned tables) {
    static const consequence consequences[] = {
        {DUMPI_DOUBT_ABSENT, "the figures are of the other ranks"},
        {DUMPI_DOUBT_DAMAGED, "their time counts as computing"},
        {DUMPI_DOUBT_DROPPED, "each rank's figures are of its own last stretch"},
        {DUMPI_DOUBT_ENDED, "the figures stop at the last recorded call"},
        {DUMPI_DOUBT_NEW_CALLS, "any such call counts as computing"},
        {DUMPI_DOUBT_IMPORTED, "their bytes are missing"},
        {DUMPI_DOUBT_NO_ARGUMENTS, "only counts and times are known"},
        CONSEQUENCE_IN_PLACE,
        {DUMPI_DOUBT_REGIONS, "the times of regions may be wrong"},
        {0}};
    caveats_add_doubts_with_totals(&result->caveats, in, consequences);
    if (tables & PROFILE_GROUPS_OF_CALLS && !selection_by_time(&in->choice))
        add_group_caveats(result, in);
    if (lacks_cores(&result->cores))
        contention_add_caveat(&result->caveats, &result->cores, "wall times include waiting for a core");
    if (result->thread_count > result->ranks.count)
        caveats_add(&result->caveats, "threads",
                    "times are summed over the threads of a rank; --by thread shows each");
    size_t count_before = result->caveats.count;
    add_call_caveats(result);
    /* An import has no counts of what it lacks. */
    if (count_before == result->caveats.count)
        caveats_add_doubts(&result->caveats, in,
                           (const consequence[]){{DUMPI_DOUBT_FILTERED, "the figures lack them"}, {0}});
    caveats_add_unsized(&result->caveats, result->all.unsized);
    caveats_add_count(&result->caveats, "no-statuses", "no status gives the size of ", result->all.at_most,
                      "receive", ", so the room in the buffer stands for it");
    bool lacks_sites = (tables & 1U << PROFILE_BY_SITE && !result->groups[PROFILE_BY_SITE].count) ||
                       (tables & 1U << PROFILE_PATHS && !profile_has_paths(result));
    if (lacks_sites && result->all.count)
        caveats_add(&result->caveats, "no-sites",
                    "the trace has no call sites or paths; dumpi's tracer records them unless 'callsites "
                    "disable' is set");
    if (tables & 1U << PROFILE_TIMES)
        add_time_caveats(result, in);
    if (tables & 1U << PROFILE_FUNCTIONS)
        add_sample_caveats(result);
    if (tables & 1U << PROFILE_BY_REGION && !result->groups[PROFILE_BY_REGION].count && result->all.count)
        caveats_add(&result->caveats, "no-regions",
                    "the trace has no regions; libdumpi_region_begin() or -finstrument-functions marks them");
}
