#include "analysis/waits.h"

#include "analysis/waits_pass.h"
#include "analysis/waits_words.h"
#include <stdlib.h>

/* The same feed with every rank that has a file. The caller frees its `ranks` and closes its `stream`. */
static feed feed_of_all(const feed *some) {
    const tour *in = some->in;
    feed all = {.in = some->in,
                .atlas = some->atlas,
                .share = some->share,
                .threads = some->threads,
                .rank_count = in->about->file_count};
    all.ranks = memory_zeroed(all.rank_count, sizeof *all.ranks);
    for (size_t i = 0; i < all.rank_count; i++)
        all.ranks[i] = dumpi_run_file_at(in->run, i)->rank;
    return all;
}

static waits_pass begin_pass(const feed *from) {
    uint32_t doubts = dumpi_atlas_doubts(from->atlas, DUMPI_RANK_ANY);
    waits_pass run = {.choice = from->in->choice,
                      .ranks = memory_zeroed(from->rank_count, sizeof(pass_rank)),
                      .has_own_clocks = doubts & DUMPI_DOUBT_CLOCKS,
                      .host_shifts = TABLE_OF(int64_t),
                      .charges.positions = TABLE_OF(size_t),
                      .neighbours = TABLE_OF(const dumpi_operation *)};
    selection_window(run.choice, from->in->origin_ns, &run.from_ns, &run.to_ns);
    for (size_t i = 0; i < from->rank_count; i++) {
        uint32_t rank = from->ranks[i];
        if (!dumpi_stream_trace(from->stream, rank))
            continue;
        run.ranks[run.rank_count++] = (pass_rank){.sums.rank = rank,
                                                  .is_aligned = !run.has_own_clocks,
                                                  .in_step_ns = INT64_MIN,
                                                  .order_ns = INT64_MIN};
        *ARRAY_ADD(run.charges.histories) = (history){.rank = rank};
    }
    if (doubts & DUMPI_DOUBT_DROPPED) {
        run.awaited = run.rank_count;
        run.wanted_from_ns = run.from_ns;
        run.from_ns = INT64_MAX;
    }
    return run;
}

static void sum_ranks(waits *result, waits_pass *run, const pass_rank *last) {
    for (size_t i = 0; i < result->causes.count; i++)
        add_to(&pass_rank_of(run, result->causes.items[i].rank)->sums.caused_ns,
               result->causes.items[i].wait_ns);
    for (size_t i = 0; i < result->path.count; i++) {
        const waits_step *step = &result->path.items[i];
        int64_t *sum = &pass_rank_of(run, step->rank)->sums.path_ns;
        add_to(sum, step->compute_ns);
        add_to(sum, step->mpi_ns);
    }
    int64_t begin_ns = INT64_MAX;
    for (const pass_rank *own = run->ranks; own < run->ranks + run->rank_count; own++) {
        *ARRAY_ADD(result->ranks) = own->sums;
        begin_ns = own->is_timed ? lesser(begin_ns, own->begin_ns) : begin_ns;
    }
    result->run_ns = last ? pass_span(run, begin_ns, last->now_ns) : 0;
}

static void rate_efficiency(waits *result) {
    double sum = 0, longest = 0;
    for (size_t i = 0; i < result->ranks.count; i++) {
        double own = (double)result->ranks.items[i].compute_ns;
        sum += own;
        longest = own > longest ? own : longest;
    }
    result->has_efficiency = longest > 0 && longest <= (double)result->run_ns;
    if (!result->has_efficiency)
        return;
    result->load_balance = sum / (double)result->ranks.count / longest;
    result->communication_efficiency = longest / (double)result->run_ns;
    result->parallel_efficiency = result->load_balance * result->communication_efficiency;
}

/* What keeps computing from being told apart from communicating, or NULL. */
static const char *why_computing_is_unknown(const waits_pass *run, uint32_t doubts, int64_t busy_ns) {
    if (doubts & DUMPI_DOUBT_FILTERED)
        return "calls that were not recorded look like computing";
    if (run->blind.lacks_alignment)
        return "the ranks' times are not on one clock";
    return run->blind.overlap_ns > busy_ns / 100 ? "threads of a rank were in MPI at once" : NULL;
}

static void conclude(waits *result, waits_pass *run, const feed *from) {
    const pass_rank *last = pass_finish(run);
    result->timed = last != NULL;
    blame_conclude(&run->charges, from->stream, result);
    int64_t mpi_ns = 0, busy_ns = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        add_to(&mpi_ns, run->ranks[i].sums.mpi_ns);
        add_to(&busy_ns, run->ranks[i].sums.compute_ns);
    }
    add_to(&busy_ns, mpi_ns);
    const char *obstacle =
        why_computing_is_unknown(run, dumpi_atlas_doubts(from->atlas, DUMPI_RANK_ANY), busy_ns);
    bool is_blind = run->blind.unmatched_ns > busy_ns / 10;
    result->has_path = last && !obstacle && !is_blind;
    if (result->has_path)
        path_sum(&run->paths, last->path, result);
    sum_ranks(result, run, last);
    if (last && !obstacle)
        rate_efficiency(result);
    waits_add_findings(result, &run->blind, mpi_ns);
    waits_add_caveats(result, from, &run->blind);
    if (last && obstacle)
        caveats_add(&result->limits, "no-efficiency",
                    "%s, so the critical path and the efficiencies are unknown", obstacle);
    else if (is_blind)
        caveats_add(&result->limits, "no-path", "too much is unmatched to follow the critical path");
}

void waits_compute(waits *result, feed *from) {
    *result = (waits){.size = from->in->about->size};
    feed all = feed_of_all(from);
    /* After a flight recorder, the order of the ranks' first calls matters too. */
    bool is_eager = !(dumpi_atlas_doubts(all.atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_DROPPED);
    if (feed_start(&all, DUMPI_STREAM_MATCH | DUMPI_STREAM_ENTRIES |
                             (is_eager ? DUMPI_STREAM_EAGER | DUMPI_STREAM_FEW_ENTRIES : 0))) {
        waits_pass run = begin_pass(&all);
        /* Between clocks, an eager stream keeps its completions in order. */
        run.delays = (delay_queue){.charges = &run.charges,
                                   .stream = is_eager && !run.has_own_clocks ? all.stream : NULL,
                                   .has_thread = all.threads > 1};
        for (const dumpi_event *event; (event = feed_next(&all));)
            pass_take(&run, event);
        conclude(result, &run, &all);
        path_tree_free(&run.paths);
        table_free(&run.host_shifts);
        table_free(&run.neighbours);
        table_free(&run.released);
        free(run.ranks);
    } else {
        words_add(&result->findings, "the trace could not be read");
    }
    dumpi_stream_close(all.stream);
    free(all.ranks);
}

void waits_free(waits *result) {
    for (size_t i = 0; i < result->causes.count; i++) {
        ranges_free(&result->causes.items[i].victims);
        free(result->causes.items[i].site);
    }
    free(result->causes.items);
    free(result->ranks.items);
    free(result->path.items);
    words_free(&result->findings);
    caveats_free(&result->limits);
    *result = (waits){0};
}
