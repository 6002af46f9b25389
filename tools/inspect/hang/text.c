#include "inspect/hang/report.h"
#include "lib/groups.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "pass/selection.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_REQUESTS = 6, MOST_CYCLES = 3, MOST_IN_CYCLE = 8, FEWEST_RELATIVE = 3 };

/* Describes one rank, in words that are the same for others in the same state. */
typedef struct rank_text {
    output *out;
    const job *whole;
    uint32_t world;
    bool relative; /* peers as "rank+1" */
    bool all_lines;
} rank_text;

static void describe_peer(const rank_text *of, const dumpi_operation *part) {
    int64_t peer = part->peer, size = of->whole->size;
    if (part->flags & DUMPI_OPERATION_ANY_SOURCE) {
        output_text(of->out, "any rank");
    } else if (peer < 0) {
        output_printf(of->out, "an unknown rank (%d in the communicator)", part->scope_peer);
    } else if (!of->relative) {
        output_printf(of->out, "rank %" PRId64, peer);
    } else {
        int64_t ahead = (peer - of->world + size) % size;
        output_printf(of->out, "rank%+" PRId64, 2 * ahead > size ? ahead - size : ahead);
    }
}

static void describe_message(const rank_text *of, const dumpi_operation *part) {
    output_text(of->out, part->kind == DUMPI_OPERATION_SEND ? " to " : " from ");
    describe_peer(of, part);
    if (part->flags & DUMPI_OPERATION_ANY_TAG)
        output_text(of->out, ", any tag,");
    else
        output_printf(of->out, ", tag %d,", part->tag);
}

static void describe_absent(output *out, const operation *part) {
    const need *wanted = part->needs;
    if (wanted->ranks.count) {
        bool some = wanted->kind == NEED_ANY && ranges_size(&wanted->ranks) > 1;
        output_text(out, some ? ", waiting for some of " : ", waiting for ");
        ranges_print_named(out, "rank", &wanted->ranks);
    }
    if (wanted->unknown_members)
        output_printf(out, "; %" PRId64 " of the members %s unknown", wanted->unknown_members,
                      wanted->unknown_members == 1 ? "is" : "are");
    if (!wanted->differing.count || !part->resolved)
        return;
    output_text(out, "; ");
    ranges_print_named(out, "rank", &wanted->differing);
    if (wanted->other_call->origin == part->origin)
        output_printf(out, " gave root %d instead of %d", wanted->other_call->scope_peer,
                      part->resolved->scope_peer);
    else
        output_printf(out, " called %s instead", wanted->other_call->origin->name);
}

static void describe_operation(const rank_text *of, const operation *part) {
    if (operation_is_message(part))
        describe_message(of, part->resolved);
    if (part->resolved && part->resolved->scope) {
        output_text(of->out, " on ");
        scope_print(of->out, part->resolved);
    }
    if (!operation_is_message(part))
        describe_absent(of->out, part);
    if (part->kind == OPERATION_OPAQUE || (part->needs->kind == NEED_UNKNOWN && !operation_is_message(part)))
        output_text(of->out, "; whom it waits for is unknown");
}

static void describe_listed(const rank_text *of, const thread_wait *waiting, size_t open) {
    output_text(of->out, waiting->any && open > 1 ? ", waiting for one of" : ", waiting for");
    size_t shown = 0;
    for (size_t i = 0; i < waiting->operations.count && (of->all_lines || shown < MOST_REQUESTS); i++) {
        const operation *part = &waiting->operations.items[i];
        if (part->needs->kind == NEED_NOBODY)
            continue;
        shown++;
        output_text(of->out, open > 1 ? "\n      " : " ");
        output_text(of->out, part->origin ? part->origin->name : "a request that is not in the trace");
        describe_operation(of, part);
    }
    if (shown < open)
        output_printf(of->out, "\n      ... and %s more", units_count(open - shown).text);
}

static void describe_site(output *out, const call_path *path) {
    if (!path->places.count)
        return;
    output_text(out, " at ");
    symbols_print(out, path->places.items);
}

static void describe_wait(const rank_text *of, const thread_wait *waiting) {
    size_t count = waiting->operations.count, open = 0;
    const operation *shown = count ? &waiting->operations.items[0] : NULL;
    for (size_t i = 0; i < count; i++)
        if (waiting->operations.items[i].needs->kind != NEED_NOBODY && !open++)
            shown = &waiting->operations.items[i];
    output_printf(of->out, "%s %s", waiting->polls ? "polling with" : "in", waiting->signature->name);
    describe_site(of->out, &waiting->path);
    bool is_own = shown && !shown->request && shown->origin == waiting->signature;
    if (is_own && open <= 1)
        describe_operation(of, shown);
    else if (open && (!waiting->any || open == count))
        describe_listed(of, waiting, open);
    if (shown && (!open || (waiting->any && open < count)))
        output_text(of->out, is_own && !operation_is_message(shown) ? "; all have arrived"
                                                                    : "; what it needs has been posted");
}

static void describe_outside(output *out, const rank_status *rank) {
    output_text(out, rank->ends_in_totals && !rank->calls_filtered ? "outside MPI, or between two polls"
                     : rank->calls_filtered ? "outside MPI or in a call that is not recorded"
                                            : "outside MPI");
    if (rank->last_call)
        output_printf(out, ", after %s", rank->last_call->name);
    describe_site(out, &rank->last_path);
}

static void describe_rank(const rank_text *of) {
    static const char *const states[] = {[RANK_UNKNOWN] = "unknown: the trace is missing or lacks calls",
                                         [RANK_ACTIVE] = "running and making calls",
                                         [RANK_FINALIZED] = "finished MPI_Finalize",
                                         [RANK_EXITED] = "exited without MPI_Finalize",
                                         [RANK_ABORTED] = "called MPI_Abort",
                                         [RANK_ABSENT] =
                                             "has not called MPI_Init, or runs without the tracer"};
    const rank_status *rank = of->whole->ranks[of->world];
    rank_state state = job_state_of(of->whole, of->world);
    if (state == RANK_OUTSIDE)
        describe_outside(of->out, rank);
    else if (state != RANK_WAITING)
        output_text(of->out, states[state]);
    for (size_t i = 0; state == RANK_WAITING && i < rank->waits.count; i++) {
        if (rank->waits.count > 1 || rank->waits.items[i].thread)
            output_printf(of->out, "%sthread %u ", i ? "\n    and " : "", rank->waits.items[i].thread);
        describe_wait(of, &rank->waits.items[i]);
    }
    if (state == RANK_WAITING && rank->has_idle_thread)
        output_text(of->out, "\n    and another thread is outside MPI");
    if (state == RANK_WAITING && rank->works_between_polls)
        output_text(of->out, "\n    and computing between the polls");
}

static size_t add_rank_text(groups *into, rank_text of) {
    output_clear(of.out);
    describe_rank(&of);
    return groups_add(into, output_string(of.out), of.world);
}

/* A rank is described by its peers' numbers or by their distances, whichever it shares with more ranks. */
static groups group_ranks(const job *whole, bool all_lines) {
    groups forms[2] = {0}, chosen = {0};
    size_t(*positions)[2] = memory_zeroed(whole->size, sizeof *positions);
    output text = output_in_memory();
    for (uint32_t world = 0; world < whole->size; world++)
        for (int relative = 0; relative < 2; relative++)
            positions[world][relative] =
                add_rank_text(&forms[relative], (rank_text){&text, whole, world, relative, all_lines});
    for (uint32_t world = 0; world < whole->size; world++) {
        const group *by_number = &forms[0].list.items[positions[world][0]];
        const group *by_distance = &forms[1].list.items[positions[world][1]];
        uint64_t alike = ranges_size(&by_distance->ranks);
        bool relative = alike >= FEWEST_RELATIVE && alike > ranges_size(&by_number->ranks);
        groups_add(&chosen, (relative ? by_distance : by_number)->text, world);
    }
    output_free(&text);
    free(positions);
    groups_free(&forms[0]);
    groups_free(&forms[1]);
    return chosen;
}

static void print_cycle(output *out, const rank_chain *cycle) {
    if (cycle->count == 1) {
        output_printf(out, "rank %u waits for itself", cycle->items[0]);
        return;
    }
    output_printf(out, "a cycle of %zu ranks, each waiting for the next: ", cycle->count);
    for (size_t i = 0; i < cycle->count; i++) {
        if (i < MOST_IN_CYCLE - 2 || i == cycle->count - 1 || cycle->count <= MOST_IN_CYCLE)
            output_printf(out, "%u -> ", cycle->items[i]);
        else if (i == MOST_IN_CYCLE - 2)
            output_text(out, "... -> ");
    }
    output_unsigned(out, cycle->items[0]);
}

static void print_deadlock(output *out, const verdict *found) {
    const char *heading = found->kind == VERDICT_DEADLOCK ? "Deadlock: " : "Possible deadlock: ";
    for (size_t i = 0; i < found->cycles.count && i < MOST_CYCLES; i++) {
        output_text(out, heading);
        print_cycle(out, &found->cycles.items[i]);
        output_char(out, '\n');
    }
    if (found->cycles.count > MOST_CYCLES)
        output_printf(out, "There are %s cycles in all.\n", units_count(found->cycles.count).text);
    if (found->culprits.count) {
        output_text(out, heading);
        ranges_print_named(out, "rank", &found->culprits);
        output_printf(out, " ended while others still wait for %s\n",
                      ranges_size(&found->culprits) > 1 ? "them" : "it");
    }
    if (found->kind == VERDICT_POSSIBLE_DEADLOCK)
        output_text(out, "A thread that is outside MPI, or computes between its polls, may yet end it.\n");
    if (found->inexact)
        output_text(out,
                    "The trace lacks some calls, so messages that were already on their way are unknown.\n");
}

static ranges ranks_in(const job *whole, rank_state state) {
    ranges found = {0};
    for (uint32_t world = 0; world < whole->size; world++)
        if (job_state_of(whole, world) == state)
            ranges_add(&found, world);
    return found;
}

static uint64_t count_in(const job *whole, rank_state state) {
    ranges found = ranks_in(whole, state);
    uint64_t count = ranges_size(&found);
    ranges_free(&found);
    return count;
}

static bool is_running(const job *whole) {
    for (uint32_t world = 0; world < whole->size; world++)
        if (whole->ranks[world] && whole->ranks[world]->running)
            return true;
    return false;
}

/* A launcher ends the other ranks a while after one has crashed. */
static void print_early_death(output *out, const job *whole) {
    enum { NOTICEABLE_NS = 200000000 };
    const rank_status *first = whole->ranks[whole->found.culprits.items[0].first];
    const rank_status *other =
        whole->found.blocked.count ? whole->ranks[whole->found.blocked.items[0].first] : NULL;
    if (!first || !other || !first->died_ns || !other->died_ns || first->state == RANK_ABORTED)
        return;
    int64_t lead_ns = selection_since(other->died_ns, first->died_ns);
    if ((double)lead_ns > NOTICEABLE_NS + (double)first->slack_ns + (double)other->slack_ns)
        output_printf(out, "; rank %u died %s before the others", whole->found.culprits.items[0].first,
                      units_duration(lead_ns).text);
}

static void print_held_up(output *out, const job *whole) {
    const verdict *found = &whole->found;
    output_text(out, found->is_undated ? "Held up, or only behind: " : "Held up: ");
    ranges_print_named(out, "rank", &found->culprits);
    output_printf(out, " %s up ", ranges_size(&found->culprits) > 1 ? "hold" : "holds");
    ranges_print_named(out, "rank", &found->blocked);
    print_early_death(out, whole);
    output_char(out, '\n');
    if (found->is_undated)
        output_text(out,
                    "Such waits have ended before, and the trace does not tell how long this one lasted.\n");
}

static void print_verdict(output *out, const job *whole) {
    const verdict *found = &whole->found;
    if (found->is_progressing) {
        output_printf(out, "No hang: the job %s, with no wait much longer than earlier ones\n",
                      is_running(whole) ? "is making progress"
                                        : "was making progress until it was killed or crashed");
    } else if (found->kind == VERDICT_NONE) {
        output_text(out, count_in(whole, RANK_FINALIZED) == whole->size
                             ? "No hang: the job ended normally\n"
                             : "No hang found: no rank is waiting for another\n");
    } else if (whole->has_profiles) {
        output_text(out,
                    "Unknown: a profile tells which calls the ranks are in, but not for whom they wait\n"
                    "Finding the cause needs their last single calls: a trace, or the flight recorder.\n");
    } else if (found->kind == VERDICT_UNKNOWN && found->culprits.count) {
        output_text(out, "Unknown: the trace does not tell what ");
        ranges_print_named(out, "rank", &found->culprits);
        output_printf(out, " %s doing, for whom others wait\n",
                      ranges_size(&found->culprits) > 1 ? "are" : "is");
    } else if (found->kind == VERDICT_UNKNOWN) {
        output_text(out, "Unknown: the trace does not tell who is waiting for whom\n");
    } else if (found->kind == VERDICT_HELD_UP) {
        print_held_up(out, whole);
    } else {
        print_deadlock(out, found);
    }
}

/* The shortest time for which the group's ranks have been waiting. */
static int64_t age_of(const job *whole, const ranges *ranks) {
    int64_t shortest = INT64_MAX;
    for (size_t i = 0; i < ranks->count; i++) {
        for (uint32_t world = ranks->items[i].first; world <= ranks->items[i].last; world++) {
            const rank_status *rank = whole->ranks[world];
            int64_t age = rank && rank->waits.count ? rank->waits.items[0].age_ns : 0;
            shortest = age < shortest ? age : shortest;
        }
    }
    return shortest;
}

bool report_holds_key_rank(const verdict *found, const ranges *ranks) {
    if (found->culprits.count && ranges_contain(ranks, found->culprits.items[0].first))
        return true;
    for (size_t i = 0; found->cycles.count && i < found->cycles.items[0].count && i < MOST_IN_CYCLE; i++)
        if (ranges_contain(ranks, found->cycles.items[0].items[i]))
            return true;
    return false;
}

void report_text(output *out, const job *whole, bool all_lines) {
    print_verdict(out, whole);
    groups states = group_ranks(whole, all_lines);
    size_t left_out = 0;
    for (size_t i = 0; i < states.list.count; i++) {
        const group *alike = &states.list.items[i];
        if (!all_lines && i >= REPORT_MOST_GROUPS && !report_holds_key_rank(&whole->found, &alike->ranks)) {
            left_out += ranges_size(&alike->ranks);
            continue;
        }
        output_text(out, "  ");
        ranges_print_named(out, "rank", &alike->ranks);
        int64_t age = age_of(whole, &alike->ranks);
        if (age > 1)
            output_printf(out, ", for %s", units_duration(age).text);
        output_printf(out, ": %s\n", alike->text);
    }
    if (left_out)
        output_printf(out, "  ... and %s more rank%s (--all shows them)\n", units_count(left_out).text,
                      units_plural(left_out));
    groups_free(&states);
    report_places(out, whole, all_lines);
}

/* ---- For the analyses ---- */

/* Returns false if the traces do not show that the job stopped early. */
static bool print_outcome(output *out, const job *whole) {
    ranges aborted = ranks_in(whole, RANK_ABORTED), exited = ranks_in(whole, RANK_EXITED);
    bool is_unfinished = false;
    for (uint32_t world = 0; world < whole->size; world++) {
        rank_state state = job_state_of(whole, world);
        is_unfinished |=
            (state == RANK_WAITING || state == RANK_OUTSIDE) && !whole->ranks[world]->lacks_ending;
    }
    if (aborted.count || exited.count) {
        ranges_print_named(out, "rank", aborted.count ? &aborted : &exited);
        output_text(out, aborted.count ? " aborted the job with MPI_Abort" : " exited without MPI_Finalize");
    } else if (is_running(whole)) {
        output_text(out, "the job has not finished yet");
    } else if (is_unfinished) {
        output_text(out, "the job was killed or crashed before MPI_Finalize");
    }
    ranges_free(&aborted);
    ranges_free(&exited);
    return output_length(out);
}

/* Its lines as one. */
static char *joined(const char *text) {
    output all = output_in_memory();
    for (; *text; text += strspn(text, "\n ")) {
        size_t length = strcspn(text, "\n");
        output_text(&all, output_length(&all) ? " " : "");
        output_bytes(&all, text, length);
        text += length;
    }
    return output_release(&all);
}

static void add_states(words *into, const job *whole) {
    groups states = group_ranks(whole, false);
    for (size_t i = 0, shown = 0; i < states.list.count && shown < MOST_CYCLES; i++) {
        const group *alike = &states.list.items[i];
        if (states.list.count > MOST_CYCLES && !report_holds_key_rank(&whole->found, &alike->ranks))
            continue;
        char *ranks = ranges_named("rank", &alike->ranks), *state = joined(alike->text);
        int64_t age = age_of(whole, &alike->ranks);
        words_take(into, memory_printf("%s%s%s: %s", ranks, age > 1 ? ", for " : "",
                                       age > 1 ? units_duration(age).text : "", state));
        free(ranks);
        free(state);
        shown++;
    }
    groups_free(&states);
}

void report_findings(words *into, const job *whole) {
    output outcome = output_in_memory(), lines = output_in_memory();
    if (print_outcome(&outcome, whole)) {
        const verdict *found = &whole->found;
        bool is_stuck = found->kind >= VERDICT_HELD_UP && !count_in(whole, RANK_ABORTED);
        print_verdict(&lines, whole);
        const char *first = output_string(&lines);
        if (is_stuck)
            words_take(into,
                       memory_printf("%c%.*s; %s", tolower((unsigned char)*first),
                                     (int)strcspn(first + 1, "\n"), first + 1, output_string(&outcome)));
        else
            words_take(into, memory_printf("%s%s", output_string(&outcome),
                                           found->is_progressing ? ", and shows no hang" : ""));
        if (found->kind != VERDICT_NONE)
            add_states(into, whole);
    }
    output_free(&outcome);
    output_free(&lines);
}
