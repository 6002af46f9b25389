#include "analysis/waits/waits_pass.h"

#include "lib/units.h"
#include <stdlib.h>

enum { MOST_NAMED = 3 };

const char *waits_kind_text(waits_kind kind) {
    static const char *const texts[] = {"late sender", "late receiver", "late arrival", "late unlock"};
    return texts[kind];
}

/* ---- Findings that name a call ---- */

/* "arrives late at MPI_Barrier and costs the others 1.50 s", for the late rank or ranks. */
static void print_effect(output *text, const waits *result, const waits_cause *cause, late_ranks who) {
    static const char *const verbs[] = {"send", "receive", "arrive", "unlock"};
    const char *ending = who == LATE_RANK ? "s" : "";
    bool is_doubtful = cause->doubtful_ns > cause->wait_ns / 4;
    uint64_t delayed_ranks = ranges_size(&cause->delayed_ranks);
    output_printf(text, "%s%s late %s %s and ", verbs[cause->kind], ending,
                  cause->kind == WAITS_LATE_ARRIVAL ? "at" : "with", cause->signature->name);
    if (who == LATE_IN_TURN) {
        output_text(text, "keep each other waiting for a total of ");
    } else if (delayed_ranks + 1 >= result->ranks.count && result->ranks.count > 2) {
        output_printf(text, "cost%s the others ", ending);
    } else {
        output_printf(text, "%skeep%s ", is_doubtful ? "may " : "", is_doubtful ? "" : ending);
        if (cause->delayed_ranks.count > MOST_NAMED)
            output_printf(text, "%s ranks", units_count(delayed_ranks).text);
        else
            ranges_print_named(text, "rank", &cause->delayed_ranks);
        output_text(text, delayed_ranks > 1 ? " waiting for a total of " : " waiting for ");
    }
    output_printf(text, "%s%s", is_doubtful ? "up to " : "", units_duration(cause->wait_ns).text);
}

static void rank_cause(ranking *into, const waits *result, const waits_cause *cause) {
    output text = output_in_memory();
    output_printf(&text, "rank %u ", cause->rank);
    print_effect(&text, result, cause, LATE_RANK);
    if (cause->site)
        output_printf(&text, ", %sin %s",
                      cause->site_ns == cause->wait_ns      ? ""
                      : cause->site_ns > cause->wait_ns / 2 ? "mostly "
                                                            : "partly ",
                      cause->site);
    ranking_add_at(into, cause->wait_ns, output_release(&text),
                   stretch_name_spot(&cause->code, cause->worst));
}

/* ---- Findings that name code ---- */

static table index_causes(const waits *result) {
    table causes = TABLE_OF(const waits_cause *);
    for (const waits_cause *cause = result->causes.items; cause < ARRAY_END(result->causes); cause++)
        *(const waits_cause **)table_at(&causes, TABLE_KEY(cause->rank, cause->signature->label)) = cause;
    return causes;
}

static void print_waiting_for(output *text, const waits *result, const table *causes, const suspect *one) {
    waits_cause all = {.wait_ns = one->cost_ns};
    int64_t most_ns = -1;
    for (size_t i = 0; i < one->charged.count; i++) {
        const noticed *late = one->charged.items[i];
        const waits_cause *const *found =
            late->cost.late_call ? table_find(causes, TABLE_KEY(late->rank, late->cost.late_call->label))
                                 : NULL;
        if (!found)
            continue;
        ranges_add_all(&all.delayed_ranks, &(*found)->delayed_ranks);
        if (late->cost.late_call_ns <= most_ns)
            continue;
        most_ns = late->cost.late_call_ns;
        all.signature = (*found)->signature;
        all.kind = (*found)->kind;
        all.doubtful_ns = prorated(one->cost_ns, (*found)->doubtful_ns, (*found)->wait_ns);
    }
    if (all.signature) {
        output_text(text, one->who == LATE_RANK ? "; it " : "; they ");
        print_effect(text, result, &all, one->who);
    }
    ranges_free(&all.delayed_ranks);
}

/* Returns what the cheapest of them costs, or 0 if there is none. */
static int64_t rank_suspects(ranking *into, const waits *result, const suspects *found) {
    table causes = index_causes(result);
    int64_t least_ns = 0;
    for (const suspect *one = found->items; one < ARRAY_END(*found) && one < found->items + MOST_NAMED;
         one++) {
        output text = output_in_memory();
        output_text(&text, one->text);
        print_waiting_for(&text, result, &causes, one);
        ranking_add_at(into, one->cost_ns, output_release(&text), stretch_name_spot(&one->name, one->worst));
        least_ns = least_ns ? lesser(least_ns, one->cost_ns) : one->cost_ns;
    }
    table_free(&causes);
    return least_ns;
}

/* ---- The order of findings ---- */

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
    for (const waits_rank *rank = result->ranks.items; rank < ARRAY_END(result->ranks); rank++) {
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

static char *total_waiting(const waits *result, const totals *sums) {
    return memory_printf("%s of waiting, or %s of %s time", units_duration(result->wait_ns).text,
                         units_share(result->wait_ns, sums->all_ns).text, sums->whose);
}

/* For a run whose calls have no sites, or that is too short for its code to be judged. */
static void find_causes(const waits *result, const totals *sums, ranking *into) {
    const waits_cause *causes = result->causes.items;
    char *total = total_waiting(result, sums);
    bool is_spread = causes[0].wait_ns < result->wait_ns / 10;
    int64_t last_ns = 0;
    if (result->wait_ns < sums->all_ns / 100 && !result->verdict) {
        ranking_add(into, result->wait_ns,
                    memory_printf("no rank holds up the others much: there is %s", total));
    } else if (result->wait_ns >= sums->all_ns / 100) {
        if (is_spread && !lacks_cores(&result->cores))
            ranking_add(into, result->wait_ns,
                        memory_printf("no single call stands out: there is %s", total));
        for (size_t i = 0; i < result->causes.count && i < (is_spread ? 1 : MOST_NAMED); i++) {
            if (causes[i].wait_ns < causes[0].wait_ns / 5 || !is_real_cause(result, sums, causes[i].rank))
                continue;
            rank_cause(into, result, &causes[i]);
            last_ns = causes[i].wait_ns;
        }
        if (!is_spread || lacks_cores(&result->cores))
            ranking_add(into, last_ns, memory_printf("in all there is %s", total));
    }
    free(total);
}

/* Calls that are late for a reason that no stretch shows, such as a late start. Returns as rank_suspects().
 */
static int64_t find_unexplained(const waits *result, const totals *sums, ranking *into) {
    enum { LOGGED_NS = 100000 }; /* the logs are too coarse to explain shorter waits */
    int64_t least_ns = 0;
    for (size_t i = 0; i < result->causes.count && i < MOST_NAMED && !lacks_cores(&result->cores); i++) {
        const waits_cause *cause = &result->causes.items[i];
        if (cause->explained_ns < cause->wait_ns / 3 && cause->wait_ns >= sums->all_ns / 10 &&
            (uint64_t)cause->wait_ns / cause->count >= LOGGED_NS) {
            rank_cause(into, result, cause);
            least_ns = cause->wait_ns;
        }
    }
    return least_ns;
}

/* Where nothing is amiss, the code to change is that which computes most. */
static void add_computing(ranking *into, run_code *code, int64_t cost_ns, char *lead) {
    enum { WORTH = 10 }; /* against time that is lost, one part in this many */
    suspects top = {0};
    suspects_find_computing(&top, code);
    if (top.count)
        ranking_add_at(into, greater(cost_ns, top.items->cost_ns / WORTH),
                       memory_printf("%s; %s", lead, top.items->text),
                       stretch_name_spot(&top.items->name, top.items->worst));
    else
        ranking_add(into, cost_ns, memory_copy_text(lead));
    free(lead);
    suspects_free(&top);
}

/* Returns whether any code is accused. */
static bool find_code(const waits *result, const totals *sums, run_code *code, call_costs *costs,
                      ranking *into) {
    suspects found = {0};
    suspects_find(&found, code, true);
    int64_t least_ns = rank_suspects(into, result, &found),
            unexplained_ns = find_unexplained(result, sums, into);
    bool is_rank_accused = unexplained_ns > 0;
    for (size_t i = 0; i < found.count; i++) {
        is_rank_accused |= found.items[i].charged.count > 0;
        call_costs_remove(costs, &found.items[i].calls);
    }
    least_ns =
        least_ns && unexplained_ns ? lesser(least_ns, unexplained_ns) : greater(least_ns, unexplained_ns);
    char *total = total_waiting(result, sums);
    if (is_rank_accused || lacks_cores(&result->cores)) {
        if (result->wait_ns)
            ranking_add(into, least_ns, memory_printf("in all there is %s", total));
    } else if (!result->verdict) {
        char *lead = !result->wait_ns ? memory_copy_text("no recorded call waits for another rank")
                     : result->wait_ns < sums->all_ns / 100
                         ? memory_printf("no rank holds up the others much: there is %s", total)
                         : memory_printf("no rank stands out: there is %s", total);
        if (least_ns)
            ranking_add(into, lesser(least_ns, result->wait_ns), lead);
        else
            add_computing(into, code, result->wait_ns, lead);
    }
    free(total);
    suspects_free(&found);
    return least_ns > 0;
}

static void take_finding(waits *result, char *finding) {
    if (finding)
        words_take(&result->findings, finding);
}

/* Ranks are compared only with their like. */
static void find_imbalance(waits *result) {
    if (!result->by_role.count)
        take_finding(result, efficiency_finding(&result->efficiency));
    for (size_t i = 0; i < result->by_role.count; i++) {
        char *ranks = ranges_named("rank", &result->roles.all.items[i].ranks);
        take_finding(result, efficiency_finding_among(&result->by_role.items[i], ranks));
        free(ranks);
    }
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

/* Code is judged by its CPU time then, so what is found of it holds on any machine, and comes first. */
static void find_contention_and_code(const waits *result, run_code *code, bool has_accused, ranking *into) {
    char *text = contention_finding(&result->cores);
    if (has_accused)
        ranking_add(into, into->items[0].cost_ns, text);
    else
        add_computing(into, code, INT64_MAX, text);
}

void waits_add_findings(waits *result, const waits_pass *pass, run_code *code) {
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
    bool judges_code = !is_too_unmatched && suspects_can_be_found(code), has_accused = false;
    if (judges_code)
        has_accused = find_code(result, &sums, code, pass->costs, &found);
    else if (result->causes.count && is_too_unmatched)
        rank_cause(&found, result, &result->causes.items[0]);
    else if (result->causes.count)
        find_causes(result, &sums, &found);
    else if (!is_too_unmatched && !result->verdict)
        ranking_add(&found, 0, memory_copy_text("no recorded call waits for another rank"));
    if (lacks_cores(&result->cores) && judges_code)
        find_contention_and_code(result, code, has_accused, &found);
    else if (lacks_cores(&result->cores))
        find_contention(result, &sums, &found);
    else if (unknown->unmatched_ns < least_ns || !unknown->unmatched)
        call_costs_rank(pass->costs, &found, code, pass->waited_in_polls_ns, least_ns, sums.all_ns,
                        sums.whose);
    if (result->polling.all_ns > least_ns)
        ranking_add(&found, span_of(pass->waited_between_polls_ns, result->polling.all_ns),
                    finding_of_polling(result->polling));
    ranking_move(&found, &result->findings, &result->spots);
    find_slow_transfers(result);
    find_imbalance(result);
    if (is_hybrid(&result->cores.processes))
        words_take(&result->findings, hybrid_finding(&result->cores.processes));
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
