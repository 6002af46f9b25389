#include "analysis/iterations/iterations.h"

#include "lib/units.h"

static int64_t since_origin(const iterations *all, int64_t ns) {
    return span_of(all->origin_ns, ns);
}

static int64_t extra_of(const iterations *all, const slow_iteration *slow) {
    return span_of(all->loop.usual_ns, slow->when.ns);
}

static bool is_exact(const iterations *all) {
    return all->loop.spans.count == all->loop.count;
}

static const char *ordinal_ending(uint64_t number) {
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    return suffixes[number % 10 < 4 && number % 100 / 10 != 1 ? number % 10 : 0];
}

char *iterations_summary(const iterations *all) {
    const main_loop *loop = &all->loop;
    if (!loop->count)
        return NULL;
    output text = output_in_memory();
    output_printf(&text, "the main loop has %s iterations%s, of which a usual one takes %s",
                  units_count(loop->count).text, all->is_partial ? " in the calls read" : "",
                  units_duration(loop->usual_ns).text);
    int64_t ns = span_of(loop->start_ns, loop->end_ns);
    if (ns < all->run_ns - all->run_ns / 4)
        output_printf(&text, "; it takes %s of the run", units_share(ns, all->run_ns).text);
    if (all->periodic.every)
        output_printf(&text, "; every %s%s takes longer", units_count(all->periodic.every).text,
                      ordinal_ending(all->periodic.every));
    return output_release(&text);
}

/* ---- Where the time went ---- */

static void print_stall_place(output *text, const slow_iteration *slow) {
    const char *before = call_point_signature(slow->stalled.before)->name;
    bool is_named = stretch_name_is_known(&slow->name);
    if (slow->stalled.kind == STALL_IN_CALL) {
        output_printf(text, "in %s%s", before, is_named ? ", " : "");
        if (is_named)
            call_place_print(text, &slow->name.before);
    } else if (is_named) {
        stretch_name_print(text, &slow->name);
        sampled_print(text, &slow->name, slow->sampled, slow->stalled.extra_ns);
    } else {
        output_printf(text, "between %s and %s", call_point_signature(slow->stalled.after)->name, before);
    }
}

/* As when a solver takes more turns to converge. */
static bool has_more_calls(const iterations *all, const slow_iteration *slow) {
    uint64_t usual = all->loop.usual_calls, calls = slow->when.calls;
    return usual && calls > usual &&
           (double)(calls - usual) / (double)usual >
               (double)extra_of(all, slow) / (double)all->loop.usual_ns / 2;
}

static void print_cause(output *text, const iterations *all, const slow_iteration *slow) {
    const stall *stalled = &slow->stalled;
    if (!slow->has_stall) {
        if (has_more_calls(all, slow))
            output_printf(text, "rank %u makes %s calls and not the usual %s", all->loop.rank,
                          units_count(slow->when.calls).text, units_count(all->loop.usual_calls).text);
        return;
    }
    bool is_alone = slow->ranks_stalled < 2;
    if (!is_alone && slow->ranks_stalled == all->rank_count)
        output_text(text, "all ranks");
    else
        output_printf(text, "rank %u", stalled->rank);
    if (!is_alone && slow->ranks_stalled < all->rank_count)
        output_printf(text, " and %s other%s", units_count(slow->ranks_stalled - 1).text,
                      units_plural(slow->ranks_stalled - 1));
    output_printf(
        text, " %s%s %s%s longer ", stalled->kind == STALL_WORK ? "compute" : "spend", is_alone ? "s" : "",
        is_alone ? "" : "up to ",
        units_duration(stalled->kind == STALL_WORK ? stall_work_ns(stalled) : stalled->extra_ns).text);
    print_stall_place(text, slow);
    if (stalled->kind == STALL_OFF_CPU)
        output_text(text, ", mostly asleep, blocked or without a core");
}

char *iterations_cause(const iterations *all, const slow_iteration *slow) {
    output text = output_in_memory();
    print_cause(&text, all, slow);
    if (output_length(&text))
        return output_release(&text);
    output_free(&text);
    return NULL;
}

/* ---- The finding ---- */

/* A busy machine takes a rank's core for some milliseconds at a time, and that looks like a sleep. */
static int64_t evidence_of(const iterations *all, const slow_iteration *slow, bool is_descheduled) {
    enum { SHORTEST_SLEEP_NS = 20000000 };
    const stall *stalled = &slow->stalled;
    if (!slow->has_stall)
        return has_more_calls(all, slow) ? extra_of(all, slow) : 0;
    if (stalled->kind == STALL_WORK)
        return stall_work_ns(stalled);
    bool is_own = stalled->kind == STALL_IN_CALL || stalled->is_sleep;
    return is_own && stalled->extra_ns >= (is_descheduled ? 2 : 1) * (int64_t)SHORTEST_SLEEP_NS
               ? stalled->extra_ns
               : 0;
}

/* Most programs have a slower first iteration, and work that recurs, so those have to cost more. */
static bool is_clearly_slow(const iterations *all, const slow_iteration *slow, bool is_descheduled) {
    enum {
        PART_OF_RUN = 40,
        FIRST_PART_OF_RUN = 8,
        RECURRING_PART_OF_RUN = 3,
        RECURRING = 5,
        SHORTEST_NS = 2000000
    };
    int64_t ns = lesser(evidence_of(all, slow, is_descheduled), extra_of(all, slow));
    if (ns < greater(all->loop.usual_ns, SHORTEST_NS))
        return false;
    if (slow->is_periodic)
        return all->periodic.extra_ns >= all->run_ns / RECURRING_PART_OF_RUN;
    int64_t alike = 0;
    for (size_t i = 0; i < all->slow.count; i++)
        alike += extra_of(all, &all->slow.items[i]) > extra_of(all, slow) / 2;
    if (alike >= RECURRING)
        return ns >= all->run_ns / RECURRING_PART_OF_RUN / alike;
    return ns >= all->run_ns / (slow->when.number ? PART_OF_RUN : FIRST_PART_OF_RUN);
}

const slow_iteration *iterations_rank(ranking *into, iterations *all, run_code *code) {
    const slow_iteration *slow = all->slow.items, *end = ARRAY_END(all->slow);
    while (slow < end && !is_clearly_slow(all, slow, code->is_descheduled))
        slow++;
    if (slow == end)
        return NULL;
    iterations_name(all, code, (size_t)(slow - all->slow.items) + 1);
    int64_t cost_ns = slow->is_periodic ? all->periodic.extra_ns : extra_of(all, slow);
    output text = output_in_memory();
    if (slow->is_periodic)
        output_printf(&text,
                      "every %s%s iteration is slow, which adds %s: ", units_count(all->periodic.every).text,
                      ordinal_ending(all->periodic.every), units_duration(cost_ns).text);
    output_printf(&text, "iteration %s of %s, which begins at %s, takes %s and not the usual %s; ",
                  units_count(slow->when.number + 1).text, units_count(all->loop.count).text,
                  units_duration(since_origin(all, slow->when.start_ns)).text,
                  units_duration(slow->when.ns).text, units_duration(all->loop.usual_ns).text);
    print_cause(&text, all, slow);
    moment worst = {slow->has_stall ? slow->stalled.rank : all->loop.rank, slow->when.start_ns,
                    time_plus(slow->when.start_ns, slow->when.ns)};
    ranking_add_at(into, (int64_t)((uint64_t)cost_ns * all->rank_count), output_release(&text),
                   stretch_name_spot(&slow->name, worst));
    return slow;
}

/* ---- Tables ---- */

static void slow_row(sheet *to, const void *item, const void *context) {
    const slow_iteration *slow = item;
    const iterations *all = context;
    sheet_number(to, COLUMN(NULL, "number"), SHEET_COUNT, (int64_t)slow->when.number + 1, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "start_ns"), SHEET_NS, since_origin(all, slow->when.start_ns), SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "time_ns"), SHEET_NS, slow->when.ns, SHEET_EXACT);
    json *row = sheet_json(to);
    sheet_trust trust = slow->has_stall ? SHEET_EXACT : SHEET_UNKNOWN;
    sheet_number(to, COLUMN(NULL, "rank"), SHEET_PLAIN, slow->stalled.rank, trust);
    sheet_number(to, COLUMN(NULL, "ranks"), SHEET_COUNT, slow->ranks_stalled, trust);
    sheet_number(to, COLUMN(NULL, "extra_ns"), SHEET_NS, slow->stalled.extra_ns, trust);
    char *cause = iterations_cause(all, slow);
    sheet_text(to, COLUMN(NULL, "cause"), cause);
    free(cause);
    if (!slow->has_stall)
        return;
    /* Without sites, the ends are known by their MPI functions. */
    stretch_name name = slow->name;
    name.after.signature = call_point_signature(slow->stalled.after);
    name.before.signature = call_point_signature(slow->stalled.before);
    stretch_name_json(row, &name, slow->sampled.function.name);
}

static void span_row(sheet *to, const void *item, const void *context) {
    const iteration_span *span = item;
    sheet_number(to, COLUMN(NULL, "first"), SHEET_COUNT, (int64_t)span->first + 1, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "count"), SHEET_COUNT, (int64_t)span->count, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "start_ns"), SHEET_NS, since_origin(context, span->start_ns), SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "time_ns"), SHEET_NS, span->ns, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "longest_ns"), SHEET_NS, span->longest.ns, SHEET_EXACT);
}

void iterations_json(json *to, const iterations *all, bool in_full) {
    const main_loop *loop = &all->loop;
    if (!loop->count) {
        json_null(to, "iterations");
        return;
    }
    json_open(to, "iterations", '{');
    json_unsigned(to, "count", loop->count);
    json_signed(to, "usual_ns", loop->usual_ns);
    json_signed(to, "start_ns", since_origin(all, loop->start_ns));
    json_signed(to, "end_ns", since_origin(all, loop->end_ns));
    json_unsigned(to, "rank", loop->rank);
    json_unsigned(to, "slow_count", all->slow_count);
    json_unsigned(to, "slow_period", all->periodic.every);
    if (in_full) {
        sheet_print(
            &(sheet_plan){SHEET_JSON, to, "slow", SHEET_OF(all->slow), .row = slow_row, .context = all});
        sheet_print(
            &(sheet_plan){SHEET_JSON, to, "spans", SHEET_OF(loop->spans), .row = span_row, .context = all});
    }
    json_close(to, '}');
}

void iterations_print_slow(output *out, const iterations *all) {
    if (!all->slow.count)
        return;
    output_printf(out, "\nSlow iterations, against the usual %s\n", units_duration(all->loop.usual_ns).text);
    for (const slow_iteration *slow = all->slow.items; slow < ARRAY_END(all->slow); slow++) {
        output_printf(out, "- %s begins at %s and takes %s", units_count(slow->when.number + 1).text,
                      units_duration(since_origin(all, slow->when.start_ns)).text,
                      units_duration(slow->when.ns).text);
        output cause = output_in_memory();
        print_cause(&cause, all, slow);
        output_text(out, output_length(&cause) ? ": " : "");
        escape_plain(out, output_string(&cause));
        output_char(out, '\n');
        output_free(&cause);
    }
    if (all->slow_count > all->slow.count)
        output_printf(out, "... and %s%s more\n", is_exact(all) ? "" : "at least ",
                      units_count(all->slow_count - all->slow.count).text);
}
