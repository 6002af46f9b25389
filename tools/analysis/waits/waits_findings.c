#include "analysis/waits/waits_pass.h"

#include "lib/units.h"
#include <stdlib.h>

enum { MOST_NAMED = 3 };

const char *waits_kind_text(waits_kind kind) {
    static const char *const texts[] = {"late sender", "late receiver", "late arrival", "late unlock"};
    return texts[kind];
}

/* ---- Findings ---- */

static char *sentence_of(waits *result, const waits_cause *cause) {
    static const char *const verbs[] = {"sends late with", "receives late with", "arrives late at",
                                        "unlocks late with"};
    bool is_doubtful = cause->doubtful_ns > cause->wait_ns / 4;
    uint64_t delayed_ranks = ranges_size(&cause->delayed_ranks);
    output text = output_in_memory();
    output_printf(&text, "rank %u %s %s and ", cause->rank, verbs[cause->kind], cause->signature->name);
    if (delayed_ranks + 1 >= result->ranks.count && result->ranks.count > 2) {
        output_text(&text, "costs the others ");
    } else {
        output_text(&text, is_doubtful ? "may keep " : "keeps ");
        if (cause->delayed_ranks.count > MOST_NAMED)
            output_printf(&text, "%s ranks", units_count(delayed_ranks).text);
        else
            ranges_print_named(&text, "rank", &cause->delayed_ranks);
        output_text(&text, delayed_ranks > 1 ? " waiting for a total of " : " waiting for ");
    }
    output_printf(&text, "%s%s", is_doubtful ? "up to " : "", units_duration(cause->wait_ns).text);
    if (cause->site)
        output_printf(&text, ", %sin %s",
                      cause->site_ns == cause->wait_ns      ? ""
                      : cause->site_ns > cause->wait_ns / 2 ? "mostly "
                                                            : "partly ",
                      cause->site);
    char *sentence = output_release(&text);
    *ARRAY_ADD(result->spots) = (finding_spot){sentence, .worst = cause->worst};
    return sentence;
}

/* The time of the selected ranks, and their loads. */
typedef struct totals {
    int64_t all_ns, mpi_ns;
    const char *whose; /* "the ranks'" */
    const waits_rank *busiest;
    int64_t mean_work_ns;
} totals;

static totals totals_of(const waits *result, const selection *choice) {
    totals sums = {.whose = choice->ranks_text ? "the selected ranks'" : "the ranks'",
                   .busiest = result->ranks.items};
    for (const waits_rank *rank = result->ranks.items; rank < result->ranks.items + result->ranks.count;
         rank++) {
        sums.busiest =
            waits_work_of(result, rank) > waits_work_of(result, sums.busiest) ? rank : sums.busiest;
        add_to(&sums.mean_work_ns, waits_work_of(result, rank));
        add_to(&sums.mpi_ns, rank->mpi_ns);
        add_to(&sums.all_ns, selection_has_rank(choice, rank->rank) ? waits_time_of(rank) : 0);
    }
    sums.mean_work_ns /= (int64_t)result->ranks.count;
    return sums;
}

/* With too few cores, the scheduler decides who is late, unless a rank has more to do. */
static bool is_real_cause(const waits *result, const totals *sums, uint32_t rank) {
    for (size_t i = 0; result->cores.is_descheduled && i < result->ranks.count; i++)
        if (result->ranks.items[i].rank == rank)
            return result->ranks.items[i].compute_cpu_ns / 11 > sums->mean_work_ns / 10;
    return true;
}

static void find_causes(waits *result, const totals *sums, ranking *into) {
    const waits_cause *causes = result->causes.items;
    char *total = memory_printf("%s of waiting, or %s of %s time", units_duration(result->wait_ns).text,
                                units_share(result->wait_ns, sums->all_ns).text, sums->whose);
    bool is_spread = causes[0].wait_ns < result->wait_ns / 10;
    int64_t last_ns = 0;
    if (result->wait_ns < sums->all_ns / 100 && !result->verdict) {
        ranking_add(into, result->wait_ns,
                    memory_printf("no rank holds up the others much: there is %s", total));
    } else if (result->wait_ns >= sums->all_ns / 100) {
        if (is_spread && !lacks_cores(&result->cores))
            ranking_add(into, result->wait_ns,
                        memory_printf("no single call stands out: there is %s", total));
        for (size_t i = 0; i < result->causes.count && i < (is_spread ? 1 : MOST_NAMED); i++)
            if (causes[i].wait_ns >= causes[0].wait_ns / 5 && is_real_cause(result, sums, causes[i].rank))
                ranking_add(into, last_ns = causes[i].wait_ns, sentence_of(result, &causes[i]));
        if (!is_spread || lacks_cores(&result->cores))
            ranking_add(into, last_ns, memory_printf("in all there is %s", total));
    }
    free(total);
}

static void find_imbalance(waits *result) {
    char *finding = efficiency_finding(&result->efficiency);
    if (finding)
        words_take(&result->findings, finding);
}

/* A rank is then late because of the time that its own calls took. */
static void find_slow_transfers(waits *result) {
    if (!result->has_path || result->path_mpi_ns / 2 <= result->path_compute_ns ||
        lacks_cores(&result->cores) || result->efficiency.has_range)
        return;
    int64_t length_ns = result->path_compute_ns;
    add_to(&length_ns, result->path_mpi_ns);
    words_take(
        &result->findings,
        memory_printf("%s of the critical path is inside MPI, so look at the cost of the calls themselves%s",
                      units_share(result->path_mpi_ns, length_ns).text,
                      result->has_cpu ? "" : ", or for more ranks than cores"));
}

/* It comes first, unless an uneven load explains much of the time that is not work. */
static void find_contention(const waits *result, const totals *sums, ranking *into) {
    double longest_ns = (double)waits_work_of(result, sums->busiest);
    double uneven_ns = longest_ns - (double)sums->mean_work_ns, rest_ns = (double)result->run_ns - longest_ns;
    bool is_uneven = result->cores.is_descheduled && result->causes.count && 2 * uneven_ns > rest_ns;
    ranking_add(into, is_uneven ? lesser(result->cores.off_ns, result->causes.items[0].wait_ns) : INT64_MAX,
                contention_finding(&result->cores));
}

void waits_add_findings(waits *result, const waits_pass *pass) {
    const unknowns *unknown = &pass->unknown;
    if (!result->timed) {
        words_add(&result->findings, unknown->has_calls
                                         ? "the trace has no wall times, so it cannot tell who waits for whom"
                                         : "the trace has no MPI call, so nobody is seen to wait");
        return;
    }
    totals sums = totals_of(result, pass->choice);
    int64_t least_ns = sums.all_ns / 50;
    bool is_too_unmatched = unknown->unmatched &&
                            (!result->causes.count || unknown->unmatched_ns / 2 > result->wait_ns) &&
                            unknown->unmatched_ns >= sums.mpi_ns / 10;
    ranking found = {0};
    if (is_too_unmatched)
        ranking_add(&found, INT64_MAX,
                    memory_printf("the trace cannot tell who is waited for in calls that take %s",
                                  units_duration(unknown->unmatched_ns).text));
    if (result->causes.count && is_too_unmatched)
        ranking_add(&found, result->causes.items[0].wait_ns, sentence_of(result, &result->causes.items[0]));
    else if (result->causes.count)
        find_causes(result, &sums, &found);
    else if (!is_too_unmatched && !result->verdict)
        ranking_add(&found, 0, memory_copy_text("no recorded call waits for another rank"));
    if (lacks_cores(&result->cores))
        find_contention(result, &sums, &found);
    else if (unknown->unmatched_ns < least_ns || !unknown->unmatched)
        call_costs_rank(pass->costs, &found, pass->waited_in_polls_ns, least_ns, sums.all_ns, sums.whose);
    if (result->polling.all_ns > least_ns)
        ranking_add(&found, span_of(pass->waited_between_polls_ns, result->polling.all_ns),
                    finding_of_polling(result->polling));
    ranking_move(&found, &result->findings);
    find_slow_transfers(result);
    find_imbalance(result);
}

/* ---- Caveats ---- */

static void add_unmatched_caveat(waits *result, const unknowns *unknown) {
    output reasons = output_in_memory();
    for (uint32_t doubt = 1; doubt; doubt <<= 1)
        if (unknown->doubts & doubt)
            output_printf(&reasons, "%s%s", output_length(&reasons) ? "; " : "",
                          dumpi_doubt_text((dumpi_doubt)doubt));
    caveats_add(&result->caveats, "unmatched",
                "%s of %s operations, with %s in MPI, are not fully matched: %s",
                units_count(unknown->unmatched).text, units_count(unknown->operations).text,
                units_duration(unknown->unmatched_ns).text,
                unknown->doubts ? output_string(&reasons) : "the trace lacks their arguments");
    output_free(&reasons);
}

static void add_polling_caveat(waits *result, const unknowns *unknown) {
    if (result->efficiency.has_range ||
        (result->polling.doubtful_ns && result->polling.doubtful_ns > result->run_ns / 50))
        caveats_add(&result->caveats, "polling",
                    "%s between failed polls may be idle or work; it counts as idle, so the efficiencies are "
                    "a range%s",
                    units_duration(result->polling.doubtful_ns).text,
                    unknown->lacks_polls ? ". Those polls were not recorded" : "");
    else if (unknown->lacks_polls && result->polling.all_ns)
        caveats_add(&result->caveats, "polling",
                    "failed polls were not recorded, so sleep before a successful one counts as polling");
}

static void add_thread_caveat(waits *result) {
    uint64_t listeners = 0;
    for (size_t i = 0; i < result->threads.count; i++)
        listeners += result->threads.items[i].is_listener;
    if (listeners)
        caveats_add(&result->caveats, "threads",
                    "%s thread%s for messages while others work, and %s left out; --by thread shows %s",
                    units_count(listeners).text, listeners > 1 ? "s listen" : " listens",
                    listeners > 1 ? "are" : "is", listeners > 1 ? "them" : "it");
    else if (result->has_threads)
        caveats_add(
            &result->caveats, "threads",
            "a rank counts as in MPI, or as waiting, while any of its threads is; --by thread shows each");
}

void waits_add_caveats(waits *result, const run_input *in, const unknowns *unknown) {
    static const consequence consequences[] = {
        {DUMPI_DOUBT_ABSENT, "nothing can be charged to it"},
        {DUMPI_DOUBT_FILTERED, "waits in them or for them are missing"},
        {DUMPI_DOUBT_DAMAGED, "their time counts as computing"},
        {DUMPI_DOUBT_DROPPED, "the figures are of the time that all ranks' traces cover"},
        {DUMPI_DOUBT_ENDED, "the figures lack the waits that never ended; 'dumpi hang' shows those"},
        {DUMPI_DOUBT_NEW_CALLS, "any such call counts as computing"},
        {DUMPI_DOUBT_IMPORTED, "waits in them or for them are missing"},
        {DUMPI_DOUBT_NO_ARGUMENTS, "nothing tells who waited for whom"},
        {0}};
    caveats_add_doubts(&result->caveats, in, consequences);
    if (lacks_cores(&result->cores))
        contention_add_caveat(
            &result->caveats, &result->cores,
            result->cores.is_descheduled
                ? "the scheduler decides much of who is late, and the efficiencies count CPU time"
                : "the scheduler decides much of who is late, and the efficiencies take waiting for a core "
                  "for computing");
    add_polling_caveat(result, unknown);
    add_thread_caveat(result);
    if (!result->timed && unknown->has_calls)
        caveats_add(&result->caveats, "no-times", "the trace has no wall times");
    if (unknown->unmatched)
        add_unmatched_caveat(result, unknown);
    if (unknown->shifted_hosts > 1)
        caveats_add(
            &result->caveats, "clocks",
            "the clocks of %s hosts were never compared, so they are aligned at the return from MPI_Init; "
            "short waits are unreliable, and late receivers on other hosts may be missed",
            units_count(unknown->shifted_hosts).text);
    else if (unknown->reversed > unknown->operations / 100)
        caveats_add(
            &result->caveats, "clocks",
            "%s message%s seem to arrive before being sent, so the clocks are too far apart for short waits",
            units_count(unknown->reversed).text, units_plural(unknown->reversed));
    if (unknown->epoch_ns > result->wait_ns / 100)
        caveats_add(&result->caveats, "one-sided",
                    "%s in one-sided calls other than fences is charged to nobody",
                    units_duration(unknown->epoch_ns).text);
}
