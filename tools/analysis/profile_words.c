#include "analysis/profile_words.h"

#include "analysis/measure.h"
#include "basics/units.h"

enum { MOST_NAMED = 3 };

/* ---- Findings ---- */

static void find_share(profile *result, const selection *choice) {
    size_t ranks = result->ranks.count;
    output text = output_in_memory();
    output_printf(&text, "%s rank%s made %s call%s", units_count(ranks).text, units_plural(ranks),
                  units_count(result->all.count).text, units_plural(result->all.count));
    if (result->timed && result->thread_ns > 0 && result->all.count) {
        int64_t rest_ns = span_of(result->setup_ns, result->thread_ns);
        units_text share = units_share(result->all.time_ns, result->thread_ns),
                   share_of_rest = units_share(span_of(result->setup_ns, result->all.time_ns), rest_ns);
        output_printf(&text, " in %s; %s %s of the time", units_duration(result->run_ns).text,
                      choice->calls_text ? "they take" : "MPI takes", share.text);
        if (result->setup_ns > result->thread_ns / 100 && rest_ns &&
            strcmp(share.text, share_of_rest.text) != 0)
            output_printf(&text, ", or %s without its start-up and shutdown", share_of_rest.text);
    }
    words_add(&result->findings, output_string(&text));
    output_free(&text);
}

static void find_costliest(profile *result) {
    int64_t mpi_ns = span_of(result->setup_ns, result->all.time_ns);
    output text = output_in_memory();
    size_t named = 0;
    for (size_t i = 0; i < result->calls.count && named < MOST_NAMED; i++) {
        const profile_call *call = &result->calls.items[i];
        if (is_setup(call->signature) || is_mark(call->signature) || call->sums.time_ns <= mpi_ns / 100)
            continue;
        output_printf(&text, "%s%s (%s)", named++ ? ", " : "the time in MPI goes to ", call->signature->name,
                      units_share(call->sums.time_ns, mpi_ns).text);
    }
    if (named)
        words_add(&result->findings, output_string(&text));
    output_free(&text);
}

/* The rank that spends least in MPI is often the one that the others wait for. */
static void find_imbalance(profile *result) {
    const profile_spread *time = &result->time;
    int64_t rest_ns = span_of(result->setup_ns, result->thread_ns) / greater(1, (int64_t)result->ranks.count);
    if (time->min > time->max / 2 || span_of(time->min, time->max) <= rest_ns / 10)
        return;
    words_take(
        &result->findings,
        memory_printf("rank %u spends %s in MPI and rank %u only %s; 'dumpi waits' says who waits for whom",
                      time->max_rank, units_duration(time->max).text, time->min_rank,
                      units_duration(time->min).text));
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

void profile_add_findings(profile *result, const selection *choice) {
    find_share(result, choice);
    find_costliest(result);
    find_imbalance(result);
    find_polling(result);
}

/* ---- Caveats ---- */

static void doubt_calls(profile *result) {
    uint64_t unrecorded = 0, untimed = 0;
    for (size_t i = 0; i < result->calls.count; i++) {
        unrecorded += result->calls.items[i].unrecorded;
        untimed += result->calls.items[i].untimed;
    }
    untimed -= result->unreturned;
    if (unrecorded)
        caveats_add(&result->limits, "unrecorded",
                    "the trace lacks %s call%s that the program made, so their time and bytes are unknown",
                    units_count(unrecorded).text, units_plural(unrecorded));
    if (untimed && !result->timed)
        caveats_add(&result->limits, "no-times", "the trace has no wall times");
    else if (untimed)
        caveats_add(&result->limits, "no-times", "the trace has no wall time for %s call%s",
                    units_count(untimed).text, units_plural(untimed));
    if (result->unreturned)
        caveats_add(&result->limits, "unreturned", "%s call%s never returned, with a time that is unknown",
                    units_count(result->unreturned).text, units_plural(result->unreturned));
}

static void doubt_bytes(profile *result) {
    const profile_sums *all = &result->all;
    if (all->unsized)
        caveats_add(&result->limits, "no-sizes",
                    "the size of %s operation%s is unknown, so those bytes are missing",
                    units_count(all->unsized).text, units_plural(all->unsized));
    if (all->at_most)
        caveats_add(&result->limits, "no-statuses",
                    "no status gives the size of %s receive%s, so the room in the buffer stands for it",
                    units_count(all->at_most).text, units_plural(all->at_most));
}

void profile_add_caveats(profile *result, const feed *from, const profile_request *request) {
    static const consequence consequences[] = {
        {DUMPI_DOUBT_ABSENT, "the figures are of the other ranks"},
        {DUMPI_DOUBT_DAMAGED, "their time counts as computing"},
        {DUMPI_DOUBT_DROPPED, "each rank's figures are of its own last stretch"},
        {DUMPI_DOUBT_ENDED, "the figures stop at the last recorded call"},
        {DUMPI_DOUBT_NEW_CALLS, "any such call counts as computing"},
        {DUMPI_DOUBT_IMPORTED, "their bytes are missing"},
        {DUMPI_DOUBT_NO_ARGUMENTS, "only counts and times are known"},
        {0}};
    caveats_add_doubts(&result->limits, from, consequences);
    doubt_calls(result);
    doubt_bytes(result);
    if (request->by[PROFILE_BY_SITE] && !result->groups[PROFILE_BY_SITE].count && result->all.count)
        caveats_add(&result->limits, "no-sites",
                    "the trace has no call sites; DUMPI_CALLSITES=enable records them");
    if (request->by[PROFILE_BY_REGION] && !result->groups[PROFILE_BY_REGION].count && result->all.count)
        caveats_add(&result->limits, "no-regions",
                    "the trace has no regions; libdumpi_region_begin() or -finstrument-functions marks them");
}
