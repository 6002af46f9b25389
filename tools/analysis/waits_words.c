#include "analysis/waits_words.h"

#include "basics/units.h"
#include <stdlib.h>

enum { MOST_NAMED = 3 };

const char *waits_kind_text(waits_kind kind) {
    static const char *const texts[] = {"late sender", "late receiver", "late arrival", "late unlock"};
    return texts[kind];
}

/* ---- Findings ---- */

static void name_cause(waits *result, const waits_cause *cause) {
    static const char *const deeds[] = {"sends late with", "receives late with", "arrives late at",
                                        "unlocks late with"};
    output text = output_in_memory();
    output_printf(&text, "rank %u %s %s and costs ", cause->rank, deeds[cause->kind], cause->signature->name);
    if (ranges_size(&cause->victims) + 1 >= result->ranks.count && result->ranks.count > 2)
        output_text(&text, "the others");
    else if (cause->victims.count > MOST_NAMED)
        output_printf(&text, "%s ranks", units_count(ranges_size(&cause->victims)).text);
    else
        ranges_print_named(&text, "rank", &cause->victims);
    output_printf(&text, " %s", units_duration(cause->wait_ns).text);
    if (cause->site)
        output_printf(&text, ", %sin %s",
                      cause->site_ns == cause->wait_ns      ? ""
                      : cause->site_ns > cause->wait_ns / 2 ? "mostly "
                                                            : "partly ",
                      cause->site);
    words_add(&result->findings, output_string(&text));
    output_free(&text);
}

static void find_causes(waits *result, int64_t all_ns) {
    const waits_cause *causes = result->causes.items;
    bool is_slight = result->wait_ns < all_ns / 100, is_spread = causes[0].wait_ns < result->wait_ns / 10;
    char *total =
        memory_printf("%s of waiting, or %s of the ranks' time", units_duration(result->wait_ns).text,
                      units_share(result->wait_ns, all_ns).text);
    if (is_slight || is_spread)
        words_take(&result->findings,
                   memory_printf("%s: there is %s",
                                 is_slight ? "no rank holds up the others much" : "no single call stands out",
                                 total));
    size_t most = is_slight || is_spread ? 1 : MOST_NAMED;
    for (size_t i = 0; i < result->causes.count && i < most && causes[i].wait_ns >= causes[0].wait_ns / 5;
         i++)
        name_cause(result, &causes[i]);
    if (!is_slight && !is_spread)
        words_take(&result->findings, memory_printf("in all there is %s", total));
    free(total);
}

static void find_imbalance(waits *result) {
    if (!result->has_efficiency || result->load_balance >= 0.9)
        return;
    const waits_rank *busiest = result->ranks.items;
    for (size_t i = 1; i < result->ranks.count; i++)
        busiest = result->ranks.items[i].compute_ns > busiest->compute_ns ? &result->ranks.items[i] : busiest;
    double mean_ns = (double)busiest->compute_ns * result->load_balance;
    words_take(&result->findings,
               memory_printf("the load is uneven: rank %u computes for %s, and the mean is %s", busiest->rank,
                             units_duration(busiest->compute_ns).text,
                             units_duration((int64_t)(mean_ns + 0.5)).text));
}

/* A rank is then late because of the time that its own calls took. */
static void find_slow_transfers(waits *result) {
    if (!result->has_path || result->path_mpi_ns / 2 <= result->path_compute_ns)
        return;
    int64_t length_ns = result->path_compute_ns;
    add_to(&length_ns, result->path_mpi_ns);
    words_take(
        &result->findings,
        memory_printf(
            "%s of the critical path is inside MPI, so look at the cost of the calls themselves, or for "
            "more ranks than cores",
            units_share(result->path_mpi_ns, length_ns).text));
}

void waits_add_findings(waits *result, const blind_spots *blind, int64_t mpi_ns) {
    if (!result->timed) {
        words_add(&result->findings, "the trace has no wall times, so it cannot tell who waits for whom");
        return;
    }
    int64_t all_ns = mpi_ns;
    for (size_t i = 0; i < result->ranks.count; i++)
        add_to(&all_ns, result->ranks.items[i].compute_ns);
    bool is_blind = blind->unmatched &&
                    (!result->causes.count || blind->unmatched_ns / 2 > result->wait_ns) &&
                    blind->unmatched_ns >= mpi_ns / 10;
    if (is_blind)
        words_take(&result->findings,
                   memory_printf("the trace cannot tell who is waited for in %s of the time in MPI",
                                 units_share(blind->unmatched_ns, mpi_ns).text));
    if (result->causes.count && is_blind)
        name_cause(result, &result->causes.items[0]);
    else if (result->causes.count)
        find_causes(result, all_ns);
    else if (!is_blind)
        words_add(&result->findings, "no recorded call waits for another rank");
    find_slow_transfers(result);
    find_imbalance(result);
}

/* ---- Caveats ---- */

static void doubt_matches(waits *result, const blind_spots *blind) {
    output reasons = output_in_memory();
    for (uint32_t doubt = 1; doubt; doubt <<= 1)
        if (blind->doubts & doubt)
            output_printf(&reasons, "%s%s", output_length(&reasons) ? "; " : "",
                          dumpi_doubt_text((dumpi_doubt)doubt));
    caveats_add(&result->limits, "unmatched",
                "%s of %s operations, with %s in MPI, are not fully matched: %s",
                units_count(blind->unmatched).text, units_count(blind->operations).text,
                units_duration(blind->unmatched_ns).text,
                blind->doubts ? output_string(&reasons) : "the trace lacks their arguments");
    output_free(&reasons);
}

void waits_add_caveats(waits *result, const feed *from, const blind_spots *blind) {
    static const consequence consequences[] = {
        {DUMPI_DOUBT_ABSENT, "nothing can be charged to it"},
        {DUMPI_DOUBT_FILTERED, "waits in them or for them are missing"},
        {DUMPI_DOUBT_DAMAGED, "their time counts as computing"},
        {DUMPI_DOUBT_DROPPED, "the figures are of the time that all ranks' traces cover"},
        {DUMPI_DOUBT_ENDED, "waits that never ended are missing; 'dumpi hang' shows those"},
        {DUMPI_DOUBT_NEW_CALLS, "any such call counts as computing"},
        {DUMPI_DOUBT_IMPORTED, "waits in them or for them are missing"},
        {DUMPI_DOUBT_NO_ARGUMENTS, "nothing tells who waited for whom"},
        {0}};
    caveats_add_doubts(&result->limits, from, consequences);
    if (!result->timed)
        caveats_add(&result->limits, "no-times", "the trace has no wall times");
    if (blind->unmatched)
        doubt_matches(result, blind);
    if (blind->shifted_hosts > 1)
        caveats_add(
            &result->limits, "clocks",
            "the clocks of %s hosts were never compared, so they are aligned at the return from MPI_Init; "
            "short waits are unreliable, and late receivers on other hosts may be missed",
            units_count(blind->shifted_hosts).text);
    else if (blind->reversed > blind->operations / 100)
        caveats_add(
            &result->limits, "clocks",
            "%s message%s seem to arrive before being sent, so the clocks are too far apart for short waits",
            units_count(blind->reversed).text, units_plural(blind->reversed));
    if (blind->epoch_ns > result->wait_ns / 100)
        caveats_add(&result->limits, "one-sided",
                    "%s in one-sided calls other than fences is charged to nobody",
                    units_duration(blind->epoch_ns).text);
}
