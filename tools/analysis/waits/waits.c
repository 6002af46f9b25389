#include "analysis/waits/waits.h"

#include "analysis/waits/charges.h"
#include "analysis/waits/waits_pass.h"
#include "inspect/hang/diagnosis.h"
#include "lib/threads.h"
#include <stdlib.h>

static bool lacks_polls(const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    for (unsigned label = 0; !about->first_call && label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && signature->poll_param >= 0 &&
            dumpi_trace_calls_lacking(trace, label) >
                (dumpi_totals_follow_calls(about->totals) ? dumpi_trace_calls_summed(trace, label) : 0))
            return true;
    }
    return false;
}

/* Beyond the end of one rank's single calls, it would seem to do nothing, and the others to wait for nobody.
 */
static void stop_at_totals(waits_pass *pass, const dumpi_trace *trace) {
    dumpi_totals_kind kind = dumpi_trace_describe(trace)->totals;
    int64_t start_ns, end_ns;
    if (!dumpi_totals_follow_calls(kind))
        return;
    if (kind == DUMPI_TOTALS_ONLY || !dumpi_trace_totals_span(trace, &start_ns, &end_ns)) {
        pass->unknown.lacks_single_calls |= kind == DUMPI_TOTALS_ONLY;
    } else if (!pass->choice->to_text) {
        pass->window.to_ns = lesser(pass->window.to_ns, start_ns);
        pass->stops_at_totals = true;
    } else {
        pass->unknown.lacks_single_calls |= start_ns < pass->window.to_ns;
    }
}

static waits_pass begin_pass(const run_input *in, const dumpi_stream *stream) {
    uint32_t doubts = dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY);
    waits_pass pass = {.choice = &in->choice,
                       .ranks = memory_zeroed(in->about->file_count, sizeof(pass_rank)),
                       .files = in->run,
                       .costs = memory_zeroed(1, sizeof(call_costs)),
                       .has_own_clocks = doubts & DUMPI_DOUBT_CLOCKS,
                       .host_shifts = TABLE_OF(int64_t),
                       .attribution.positions = TABLE_OF(size_t),
                       .attribution.delays.answers = TABLE_OF(delay_answer),
                       .attribution.horizon_ns = INT64_MIN,
                       .neighbours = TABLE_OF(const dumpi_operation *)};
    selection_window(pass.choice, in->origin_ns, &pass.window.from_ns, &pass.window.to_ns);
    for (size_t i = 0; i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        const dumpi_trace *trace = dumpi_stream_trace(stream, rank);
        if (!trace)
            continue;
        stop_at_totals(&pass, trace);
        pass.unknown.lacks_polls = pass.unknown.lacks_polls || lacks_polls(trace);
        pass.ranks[pass.rank_count++] = (pass_rank){.sums.rank = rank,
                                                    .is_aligned = !pass.has_own_clocks,
                                                    .is_selected = selection_has_rank(pass.choice, rank),
                                                    .use = cpu_use_begin(trace),
                                                    .synchronised_ns = INT64_MIN,
                                                    .order_ns = INT64_MIN};
        *ARRAY_ADD(pass.attribution.histories) = (history){.rank = rank};
        delays_add_log(&pass.attribution.delays, trace, rank);
    }
    delays_gather(&pass.attribution.delays);
    for (size_t i = 0; i < pass.rank_count; i++) {
        delay_log *log = &pass.attribution.delays.logs.items[i];
        pass.ranks[i].log = log->code.is_on ? log : NULL;
    }
    if (doubts & DUMPI_DOUBT_DROPPED) {
        pass.unseen_ranks = pass.rank_count;
        pass.wanted_from_ns = pass.window.from_ns;
        pass.window.from_ns = INT64_MAX;
    }
    pass.has_window = pass.window.from_ns > INT64_MIN || pass.window.to_ns < INT64_MAX;
    return pass;
}

static int by_thread(const void *left_item, const void *right_item) {
    const waits_thread *left = left_item, *right = right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank)
                                     : COMPARE(left->thread, right->thread);
}

static void take_threads(waits *result, pass_rank *own) {
    if (!own->threads) {
        *ARRAY_ADD(result->threads) =
            (waits_thread){own->sums.rank,           own->thread,        false, own->sums.mpi_ns,
                           own->sums.polling.all_ns, own->sums.waited_ns};
        return;
    }
    result->has_threads = true;
    size_t position = 0;
    for (const waits_thread *sums; (sums = table_next(&own->threads->sums, &position));)
        *ARRAY_ADD(result->threads) = *sums;
    table_free(&own->threads->sums);
    ranges_free(&own->threads->listeners);
    free(own->threads);
}

static void sum_ranks(waits *result, waits_pass *pass, const pass_rank *last) {
    for (size_t i = 0; i < result->causes.count; i++)
        add_to(&pass_rank_of(pass, result->causes.items[i].rank)->sums.caused_ns,
               result->causes.items[i].wait_ns);
    for (size_t i = 0; i < result->path.count; i++) {
        const waits_step *step = &result->path.items[i];
        int64_t *sum = &pass_rank_of(pass, step->rank)->sums.path_ns;
        add_to(sum, step->compute_ns);
        add_to(sum, step->mpi_ns);
    }
    int64_t begin_ns = INT64_MAX;
    for (pass_rank *own = pass->ranks; own < pass->ranks + pass->rank_count; own++) {
        own->sums.compute_cpu_ns = cpu_use_of_computing(&own->use, own->sums.compute_ns);
        own->sums.shift_ns = own->shift_ns;
        result->has_pauses |= own->sums.paused_ns > 0;
        result->has_cpu |= own->use.has_cpu;
        *ARRAY_ADD(result->ranks) = own->sums;
        take_threads(result, own);
        if (own->is_selected)
            polling_add(&result->polling, own->sums.polling);
        begin_ns = own->is_timed ? lesser(begin_ns, own->begin_ns) : begin_ns;
    }
    ARRAY_SORT(result->threads, by_thread);
    result->run_ns = last ? pass_span(pass, begin_ns, last->now_ns) : 0;
}

static void find_roles(waits *result, waits_pass *pass) {
    for (size_t i = 0; i < pass->rank_count; i++) {
        const delay_log *own = &pass->attribution.delays.logs.items[i];
        role_sketch sketch = role_sketch_of(own->trace, &own->code, pass->ranks[i].sums.compute_ns);
        (void)roles_add(&result->roles, own->code.rank, &sketch);
    }
    roles_conclude(&result->roles);
    for (size_t i = 0; i < pass->rank_count; i++)
        pass->ranks[i].sums.role = roles_of(&result->roles, pass->ranks[i].sums.rank);
    while (roles_differ(&result->roles) && result->by_role.count < result->roles.all.count)
        *ARRAY_ADD(result->by_role) = (efficiency){0};
}

/* Of one role, or of all ranks if `role` is NULL. */
static efficiency efficiency_of(const waits *result, const rank_role *role) {
    workload load = {0};
    for (const waits_rank *rank = result->ranks.items; rank < ARRAY_END(result->ranks); rank++)
        if (!role || role == &result->roles.all.items[rank->role])
            workload_add(&load, rank->rank, waits_work_of(result, rank), rank->polling.doubtful_ns);
    efficiency rated = efficiency_rate(&load, result->run_ns, result->cores.is_descheduled);
    rated.is_hybrid = is_hybrid(&result->cores.processes);
    return rated;
}

static void rate_efficiency(waits *result) {
    result->efficiency = efficiency_of(result, NULL);
    for (size_t i = 0; i < result->by_role.count; i++)
        result->by_role.items[i] = efficiency_of(result, &result->roles.all.items[i]);
}

/* Why the trace cannot separate computing from communicating, or NULL. */
static const char *why_computing_is_unknown(const waits_pass *pass, uint32_t doubts, int64_t busy_ns) {
    if (doubts & DUMPI_DOUBT_FILTERED)
        return "calls that were not recorded look like computing";
    if (pass->unknown.lacks_single_calls)
        return "some ranks have only totals for this time";
    if (pass->unknown.lacks_alignment)
        return "the ranks' times are not on one clock";
    return pass->unknown.overlap_ns > busy_ns / 100 ? "threads of a rank were in MPI at once" : NULL;
}

static const char *period_of(const waits_pass *pass, uint32_t doubts) {
    if (selection_by_time(pass->choice))
        return "of it between start-up and shutdown";
    if (doubts & DUMPI_DOUBT_DROPPED || pass->stops_at_totals)
        return "that all ranks' traces cover";
    return doubts & DUMPI_DOUBT_ENDED ? "from Init to the last call" : "from Init to Finalize";
}

static void conclude(waits *result, waits_pass *pass, const run_input *in, const dumpi_stream *stream) {
    const pass_rank *last = pass_finish(pass);
    uint32_t doubts = dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY);
    result->timed = last != NULL;
    result->period = period_of(pass, doubts);
    result->cores = contention_of(&pass->ranks->use, pass->rank_count, sizeof *pass->ranks);
    run_code code = {.run = in->run,
                     .stream = stream,
                     .window = pass->window,
                     .is_descheduled = result->cores.is_descheduled};
    find_roles(result, pass);
    charges_make(&pass->attribution, roles_idle_ranks(&result->roles), &code);
    roles_assign(&result->roles, &code);
    roles_name(&result->roles, &code);
    attribution_conclude(&pass->attribution, stream, result);
    int64_t busy_ns = 0;
    for (size_t i = 0; i < pass->rank_count; i++)
        add_to(&busy_ns, waits_time_of(&pass->ranks[i].sums));
    const char *why_unknown = result->is_stuck ? "the job's last waits never ended"
                                               : why_computing_is_unknown(pass, doubts, busy_ns);
    bool is_too_unmatched = pass->unknown.unmatched_ns > busy_ns / 10;
    result->has_path = last && !why_unknown && !is_too_unmatched;
    if (result->has_path)
        path_sum(&pass->paths, last->path, result);
    sum_ranks(result, pass, last);
    if (last && !why_unknown)
        rate_efficiency(result);

    code.run_ns = result->run_ns;
    code.all_ns = busy_ns;
    charges_name_causes(result, &pass->attribution.delays, &code);
    waits_add_findings(result, pass, &code);
    run_code_free(&code);
    delays_free(&pass->attribution.delays);
    waits_add_caveats(result, in, &pass->unknown);
    if (last && why_unknown)
        caveats_add(&result->caveats, "no-efficiency",
                    "%s, so the critical path and the efficiencies are unknown", why_unknown);
    else if (is_too_unmatched)
        caveats_add(&result->caveats, "no-path", "too much is unmatched to follow the critical path");
}

void waits_compute(waits *result, run_input *in) {
    waits_compute_for(result, in, NULL);
}

void waits_compute_for(waits *result, run_input *in, const waits_observer *observer) {
    *result = (waits){.size = in->about->size};
    /* For a job that did not finish, the diagnosis of `dumpi hang` comes before all other findings. */
    result->verdict = diagnosis_add_findings(&result->findings, in, &result->is_stuck);
    result->verdict_findings = result->findings.count;
    result->is_stuck &= !in->choice.to_text;
    /* After a flight recorder, the order of the ranks' first calls matters too. */
    bool is_eager = !(dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_DROPPED);
    uint32_t flags = DUMPI_STREAM_MATCH | DUMPI_STREAM_POLLING | DUMPI_STREAM_ENTRIES |
                     (is_eager ? DUMPI_STREAM_EAGER | DUMPI_STREAM_FEW_ENTRIES : 0);
    reader all;
    if (!reader_open_merged(&all, in, NULL, READ_ALL_RANKS, flags, threads_count())) {
        words_add(&result->findings, "the trace could not be read");
        return;
    }
    waits_pass pass = begin_pass(in, all.stream);
    pass.observer = observer;
    /* Between clocks, an eager stream keeps its completions in order. */
    pass.attribution.eager = is_eager && !pass.has_own_clocks ? all.stream : NULL;
    for (const dumpi_event *event; (event = reader_next_event(&all));)
        pass_take(&pass, event);
    conclude(result, &pass, in, all.stream);
    if (observer)
        observer->on_end(observer->context, all.stream);
    path_tree_free(&pass.paths);
    table_free(&pass.host_shifts);
    table_free(&pass.neighbours);
    table_free(&pass.last_unlocks);
    free(pass.ranks);
    free(pass.costs);
    reader_close(&all);
}

void waits_free(waits *result) {
    for (size_t i = 0; i < result->causes.count; i++) {
        ranges_free(&result->causes.items[i].delayed_ranks);
        free(result->causes.items[i].site);
    }
    free(result->causes.items);
    free(result->ranks.items);
    free(result->threads.items);
    free(result->path.items);
    free(result->by_role.items);
    roles_free(&result->roles);
    words_free(&result->findings);
    free(result->spots.items);
    caveats_free(&result->caveats);
    *result = (waits){0};
}
