#include "analysis/stats/profile.h"

#include "analysis/stats/profile_sums.h"
#include "analysis/stats/tree_print.h"
#include "lib/path.h"
#include <stdlib.h>

enum { USUAL_ROWS = 20, USUAL_RANKS = 64, USUAL_BRANCHES = 36 };

typedef struct table_context {
    const profile *of;
    print_style style;
    json to;
    profile_axis axis;
    bool shows_counters; /* in each row of text */
} table_context;

/* Text leaves out a column that would say nothing. */
static const char *title_if(bool is_shown, const char *title) {
    return is_shown ? title : NULL;
}

/* ---- Cells that all tables share ---- */

static void time_cell(sheet *to, const table_context *on, const char *title, const char *key, int64_t ns) {
    sheet_number(to, COLUMN(title_if(on->of->timed, title), key), SHEET_NS, ns,
                 sheet_exact_if(on->of->timed));
}

static void time_cells(sheet *to, const table_context *on, const char *title, const profile_sums *sums) {
    const profile *of = on->of;
    sheet_number(to, COLUMN("Calls", "count"), SHEET_COUNT, (int64_t)sums->count, SHEET_EXACT);
    time_cell(to, on, title, "time_ns", sums->time_ns);
    sheet_number(
        to, COLUMN(title_if(of->has_cpu && (!of->timed || of->cores.is_descheduled), "CPU time"), "cpu_ns"),
        SHEET_NS, sums->cpu_ns, sheet_exact_if(of->has_cpu));
}

static void spread_cells(sheet *to, const table_context *on, const profile_spread *time) {
    const char *rank = title_if(on->of->timed && on->of->ranks.count > 1, "rank");
    sheet_trust trust = sheet_exact_if(on->of->timed);
    time_cell(to, on, title_if(rank, "Min"), "min_ns", time->min);
    sheet_number(to, COLUMN(rank, "min_rank"), SHEET_PLAIN, time->min_rank, trust);
    time_cell(to, on, title_if(rank, "Mean"), "mean_ns", time->mean);
    time_cell(to, on, title_if(rank, "Max"), "max_ns", time->max);
    sheet_number(to, COLUMN(rank, "max_rank"), SHEET_PLAIN, time->max_rank, trust);
}

static void bytes_cell(sheet *to, sheet_column column, int64_t bytes, sheet_trust trust) {
    sheet_number(to, column, SHEET_BYTES, bytes, trust == SHEET_EXACT && !bytes ? SHEET_BLANK : trust);
}

/* Where sizes are missing, a zero would be a guess, unless the function never moves data that way. */
static sheet_trust trust_of(const profile_sums *sums, int64_t bytes, bool may_have_any) {
    return !sums->unsized || !may_have_any ? SHEET_EXACT : bytes ? SHEET_AT_LEAST : SHEET_UNKNOWN;
}

static void bytes_cells(sheet *to, const table_context *on, const profile_sums *sums,
                        const dumpi_signature *call) {
    const profile_sums *all = &on->of->all;
    dumpi_role role = call ? call->role : DUMPI_ROLE_LOCAL;
    bool is_io = role == DUMPI_ROLE_IO, has_io = all->bytes_read || all->bytes_written;
    bytes_cell(to, COLUMN("Sent", "bytes_sent"), sums->bytes_sent,
               trust_of(sums, sums->bytes_sent, !is_io && role != DUMPI_ROLE_RECEIVE));
    bytes_cell(to, COLUMN("Received", "bytes_received"), sums->bytes_received,
               sums->at_most ? SHEET_AT_MOST
                             : trust_of(sums, sums->bytes_received, !is_io && role != DUMPI_ROLE_SEND));
    bytes_cell(to, COLUMN(title_if(has_io, "Read"), "bytes_read"), sums->bytes_read,
               trust_of(sums, sums->bytes_read, is_io));
    bytes_cell(to, COLUMN(title_if(has_io, "Written"), "bytes_written"), sums->bytes_written,
               trust_of(sums, sums->bytes_written, is_io));
    sheet_number(to, COLUMN(NULL, "unsized"), SHEET_COUNT, (int64_t)sums->unsized, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "at_most"), SHEET_COUNT, (int64_t)sums->at_most, SHEET_EXACT);
}

static void before_cell(sheet *to, const table_context *on, const profile_sums *sums) {
    time_cell(to, on, NULL, "before_ns", sums->before_ns);
}

static void shortest_cell(sheet *to, const profile_sums *sums) {
    int64_t ns = sums_shortest_ns(sums);
    sheet_number(to, COLUMN(NULL, "shortest_ns"), SHEET_NS, ns, sheet_exact_if(ns >= 0));
}

static void length_cells(sheet *to, const table_context *on, const profile_sums *sums) {
    shortest_cell(to, sums);
    time_cell(to, on, NULL, "longest_ns", sums->longest_ns);
}

static void counter_row(sheet *to, const void *item, const void *context) {
    (void)context;
    const profile_counter *counter = item;
    sheet_text(to, COLUMN("Counter", "counter"), counter->name);
    sheet_number(to, COLUMN("In MPI", "inside"), SHEET_COUNT, counter->inside, SHEET_EXACT);
    sheet_number(to, COLUMN("Outside", "outside"), SHEET_COUNT, counter->outside, SHEET_EXACT);
}

static void print_counters(json *to, sheet_format format, const profile_counters *counters) {
    sheet_print(&(sheet_plan){format, to, "counters", true, SHEET_OF(*counters), .row = counter_row});
}

static void counter_cells(sheet *to, const table_context *on, const profile_counters *counters) {
    const profile_counters *all = &on->of->counters;
    if (sheet_json(to) && all->count)
        print_counters(sheet_json(to), SHEET_JSON, counters);
    for (size_t i = 0; !sheet_json(to) && i < 2 * all->count; i++) {
        const profile_counter *own = counters_find(counters, all->items[i / 2].name);
        char *name = memory_printf("%s %s", all->items[i / 2].name, i % 2 ? "outside" : "inside");
        sheet_number(to, COLUMN(title_if(on->shows_counters, name), name), SHEET_COUNT,
                     !own    ? 0
                     : i % 2 ? own->outside
                             : own->inside,
                     sheet_exact_if(own));
        free(name);
    }
}

/* ---- Tables ---- */

static void call_row(sheet *to, const void *item, const void *context) {
    const profile_call *call = item;
    const table_context *on = context;
    sheet_text(to, COLUMN("Function", "call"), call->signature ? call->signature->name : NULL);
    time_cells(to, on, "Time", &call->sums);
    bool is_mpi = call->signature && !is_region_edge(call->signature);
    sheet_share(to, title_if(on->of->timed, "of MPI"), call->sums.time_ns, is_mpi ? on->of->all.time_ns : 0);
    sheet_share(to, title_if(on->of->timed, "of run"), call->sums.time_ns, on->of->thread_ns);
    spread_cells(to, on, &call->time);
    bytes_cells(to, on, &call->sums, call->signature);
    time_cell(to, on, NULL, "longest_ns", call->sums.longest_ns);
    sheet_number(to, COLUMN(NULL, "untimed"), SHEET_COUNT, (int64_t)call->untimed, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "failed"), SHEET_COUNT, (int64_t)call->failed, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "empty_polls"), SHEET_COUNT, (int64_t)call->empty_polls, SHEET_EXACT);
    counter_cells(to, on, &call->counters);
    before_cell(to, on, &call->sums);
    shortest_cell(to, &call->sums);
}

static void rank_row(sheet *to, const void *item, const void *context) {
    const profile_rank *rank = item;
    const table_context *on = context;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, rank->rank, SHEET_EXACT);
    time_cell(to, on, "Run", "run_ns", rank->run_ns);
    time_cell(to, on, NULL, "thread_ns", rank->thread_ns);
    time_cells(to, on, "In MPI", &rank->sums);
    sheet_share(to, title_if(on->of->timed, "of run"), rank->sums.time_ns, rank->thread_ns);
    time_cell(to, on, "Init+Finalize", "setup_ns", rank->setup_ns);
    time_cell(to, on, title_if(on->of->polling.all_ns > on->of->thread_ns / 1000, "Polling"), NULL,
              rank->polling.all_ns);
    bytes_cells(to, on, &rank->sums, NULL);
    counter_cells(to, on, &rank->counters);
    time_cell(to, on, NULL, "polling_ns", rank->polling.all_ns);
    sheet_number(to, COLUMN(title_if(on->of->thread_count > on->of->ranks.count, "Threads"), "threads"),
                 SHEET_COUNT, (int64_t)rank->threads, SHEET_EXACT);
    before_cell(to, on, &rank->sums);
    sheet_number(to, COLUMN(title_if(on->of->by_role.count, "Role"), "role"), SHEET_PLAIN, rank->role,
                 SHEET_EXACT);
    const process_use *process = &rank->use.process;
    bool is_shown = is_hybrid(&on->of->cores.processes);
    sheet_trust trust = sheet_exact_if(process->threads);
    sheet_number(to, COLUMN(title_if(is_shown, "Busy threads"), "busy_threads"), SHEET_COUNT,
                 process->threads, trust);
    sheet_number(to, COLUMN(title_if(is_shown, "Their CPU time"), "process_cpu_ns"), SHEET_NS,
                 process->cpu_ns, trust);
    sheet_number(to, COLUMN(title_if(is_shown, "Peak memory"), "peak_memory_bytes"), SHEET_BYTES,
                 process->peak_bytes, sheet_exact_if(process->peak_bytes));
}

static void thread_row(sheet *to, const void *item, const void *context) {
    const profile_thread *thread = item;
    const table_context *on = context;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, thread->rank, SHEET_EXACT);
    sheet_number(to, COLUMN("Thread", "thread"), SHEET_PLAIN, thread->thread, SHEET_EXACT);
    time_cell(to, on, "Run", "run_ns", thread->run_ns);
    sheet_number(to, COLUMN("Calls", "count"), SHEET_COUNT, (int64_t)thread->count,
                 sheet_exact_if(!thread->is_unsummed));
    sheet_number(to, COLUMN(title_if(on->of->timed, "In MPI"), "time_ns"), SHEET_NS, thread->time_ns,
                 sheet_exact_if(on->of->timed && !thread->is_unsummed));
    sheet_share(to, title_if(on->of->timed, "of run"), thread->time_ns,
                thread->is_unsummed ? 0 : thread->run_ns);
    time_cell(to, on, title_if(on->of->polling.all_ns, "Polling"), "polling_ns", thread->polling_ns);
    sheet_text(to, COLUMN("Role", "role"),
               thread->lacks_role    ? NULL
               : thread->is_listener ? "listener"
                                     : "worker");
}

static void group_row(sheet *to, const void *item, const void *context) {
    static const char *const titles[] = {"Communicator", "Call site", "Region"};
    const profile_group *group = item;
    const table_context *on = context;
    sheet_text(to, COLUMN(titles[on->axis], "name"), group->name);
    if (on->axis == PROFILE_BY_SITE)
        sheet_text(to, COLUMN("Function", "call"), group->signature ? group->signature->name : NULL);
    sheet_number(to, COLUMN(NULL, "ranks"), SHEET_COUNT, group->time.ranks, SHEET_EXACT);
    if (on->axis == PROFILE_BY_REGION) {
        sheet_number(to, COLUMN("Visits", "visits"), SHEET_COUNT, (int64_t)group->visits, SHEET_EXACT);
        time_cell(to, on, "Time", "total_ns", group->total_ns);
    }
    time_cells(to, on, "In MPI", &group->sums);
    spread_cells(to, on, &group->time);
    bytes_cells(to, on, &group->sums, group->signature);
    counter_cells(to, on, &group->counters);
    before_cell(to, on, &group->sums);
    if (on->axis == PROFILE_BY_SITE)
        length_cells(to, on, &group->sums);
}

static void function_row(sheet *to, const void *item, const void *context) {
    const function_time *one = item;
    const function_times *all = &((const table_context *)context)->of->functions;
    const char *rank = title_if(all->ranks > 1, "rank");
    sheet_text(to, COLUMN("Function", "name"), one->name);
    sheet_number(to, COLUMN("CPU time", "time_ns"), SHEET_NS, one->time_ns, SHEET_EXACT);
    sheet_share(to, "of all", one->time_ns, all->time_ns);
    sheet_number(to, COLUMN(title_if(rank, "Min"), "min_ns"), SHEET_NS, one->min_ns, SHEET_EXACT);
    sheet_number(to, COLUMN(title_if(rank, "Max"), "max_ns"), SHEET_NS, one->max_ns, SHEET_EXACT);
    sheet_number(to, COLUMN(rank, "max_rank"), SHEET_PLAIN, one->max_rank, SHEET_EXACT);
    sheet_number(to, COLUMN(title_if(all->worker_ns, "Other threads"), "worker_ns"), SHEET_NS, one->worker_ns,
                 SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "samples"), SHEET_COUNT, (int64_t)one->samples, SHEET_EXACT);
    char *line = one->file ? memory_printf("%s:%d", path_base(one->file), one->line) : NULL;
    sheet_text(to, COLUMN("Busiest at", NULL), line ? line : one->module ? path_base(one->module) : "");
    free(line);
    sheet_text(to, COLUMN(NULL, "function"), one->label);
    sheet_text(to, COLUMN(NULL, "module"), one->module);
    sheet_text(to, COLUMN(NULL, "file"), one->file);
    sheet_number(to, COLUMN(NULL, "line"), SHEET_PLAIN, one->line, sheet_exact_if(one->file != NULL));
}

static void path_row(sheet *to, const void *item, const void *context) {
    const profile_group *group = item;
    const table_context *on = context;
    output frames = output_in_memory();
    call_tree_json(&(json){.out = &frames}, NULL, &on->of->tree, group->node);
    sheet_value(to, "frames", output_string(&frames));
    output_free(&frames);
    sheet_value(to, "cut", call_tree_is_cut(&on->of->tree, group->node) ? "true" : "false");
    sheet_text(to, COLUMN(NULL, "call"), group->signature ? group->signature->name : NULL);
    sheet_number(to, COLUMN(NULL, "ranks"), SHEET_COUNT, group->time.ranks, SHEET_EXACT);
    time_cells(to, on, NULL, &group->sums);
    spread_cells(to, on, &group->time);
    bytes_cells(to, on, &group->sums, group->signature);
    counter_cells(to, on, &group->counters);
    before_cell(to, on, &group->sums);
    length_cells(to, on, &group->sums);
}

typedef struct size_class {
    int64_t min_bytes, max_bytes;
    profile_size of[SIZES_KINDS];
} size_class;

static bool has_any(const profile_size *classes) {
    for (size_t i = 0; i < PROFILE_SIZE_CLASSES; i++)
        if (classes[i].count)
            return true;
    return false;
}

static void size_row(sheet *to, const void *item, const void *context) {
    static const char *const columns[SIZES_KINDS][3] = {{"Messages", "messages", "bytes"},
                                                        {"Collectives", "collectives", "collective_bytes"},
                                                        {"One-sided", "transfers", "transfer_bytes"},
                                                        {"File I/O", "accesses", "access_bytes"}};
    const size_class *class = item;
    sheet_number(to, COLUMN("Size from", "min_bytes"), SHEET_BYTES, class->min_bytes, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "max_bytes"), SHEET_BYTES, class->max_bytes, SHEET_EXACT);
    sheet_number(to, COLUMN("below", NULL), SHEET_BYTES, class->max_bytes + (class->max_bytes < INT64_MAX),
                 SHEET_EXACT);
    for (profile_traffic kind = 0; kind < SIZES_KINDS; kind++) {
        bool is_shown =
            kind <= SIZES_OF_COLLECTIVES || has_any(((const table_context *)context)->of->sizes[kind]);
        sheet_trust trust = class->of[kind].count ? SHEET_EXACT : SHEET_BLANK;
        sheet_number(to, COLUMN(title_if(is_shown, columns[kind][0]), columns[kind][1]), SHEET_COUNT,
                     (int64_t) class->of[kind].count, trust);
        sheet_number(to, COLUMN(title_if(is_shown, "Bytes"), columns[kind][2]), SHEET_BYTES,
                     class->of[kind].bytes, trust);
    }
}

static void print_table(table_context *on, sheet_plan plan) {
    if (on->style.format == SHEET_TEXT && !plan.count)
        return;
    plan.format = on->style.format;
    plan.to = &on->to;
    plan.context = on;
    print_blank_line(on->to.out, on->style.format);
    sheet_print(&plan);
}

static void print_sizes(table_context *on) {
    ARRAY_OF(size_class) classes = {0};
    for (unsigned i = 0; i < PROFILE_SIZE_CLASSES; i++) {
        size_class class = {(int64_t)((UINT64_C(1) << i) / 2),
                            .max_bytes = (int64_t)((UINT64_C(1) << i) - 1)};
        bool is_used = false;
        for (profile_traffic kind = 0; kind < SIZES_KINDS; kind++) {
            class.of[kind] = on->of->sizes[kind][i];
            is_used |= class.of[kind].count > 0;
        }
        if (is_used)
            *ARRAY_ADD(classes) = class;
    }
    print_table(on, (sheet_plan){.key = "sizes", SHEET_OF(classes), .row = size_row});
    free(classes.items);
}

typedef struct slice_row {
    int64_t from_ns, to_ns;
    time_slice of;
    uint64_t iterations;
} slice_row;

static void time_row(sheet *to, const void *item, const void *context) {
    const slice_row *slice = item;
    const int64_t *sums = slice->of.sums;
    const profile *of = ((const table_context *)context)->of;
    bool has_loop = of->repeated.loop.count;
    sheet_number(to, COLUMN("From", "start_ns"), SHEET_NS, slice->from_ns, SHEET_EXACT);
    sheet_number(to, COLUMN("to", "end_ns"), SHEET_NS, slice->to_ns, SHEET_EXACT);
    sheet_number(to, COLUMN("Calls", "count"), SHEET_COUNT, sums[SLICE_CALLS], SHEET_EXACT);
    sheet_number(to, COLUMN("In MPI", "time_ns"), SHEET_NS, sums[SLICE_MPI], SHEET_EXACT);
    sheet_share(to, "of time", sums[SLICE_MPI], sums[SLICE_THREADS]);
    sheet_number(to, COLUMN(NULL, "thread_ns"), SHEET_NS, sums[SLICE_THREADS], SHEET_EXACT);
    sheet_number(to, COLUMN(title_if(of->polling.all_ns > of->thread_ns / 1000, "Polling"), "polling_ns"),
                 SHEET_NS, sums[SLICE_POLLING], SHEET_EXACT);
    bytes_cell(to, COLUMN("Sent", "bytes_sent"), sums[SLICE_SENT], SHEET_EXACT);
    sheet_number(to, COLUMN(title_if(has_loop, "Iterations"), "iterations"), SHEET_COUNT,
                 (int64_t)slice->iterations,
                 !has_loop           ? SHEET_UNKNOWN
                 : slice->iterations ? SHEET_EXACT
                                     : SHEET_BLANK);
}

static void print_times(table_context *on) {
    const time_slices *slices = &on->of->slices;
    ARRAY_OF(slice_row) rows = {0};
    int64_t ns = slices->start_ns;
    uint64_t begun = 0;
    for (size_t i = 0; i < slices->all.count; i++) {
        slice_row *row = ARRAY_ADD(rows);
        *row = (slice_row){span_of(on->of->origin_ns, ns), .of = slices->all.items[i]};
        add_to(&ns, slices->width_ns);
        row->to_ns = span_of(on->of->origin_ns, ns);
        row->iterations = iterations_begun_before(&on->of->repeated, ns) - begun;
        begun += row->iterations;
    }
    print_table(on, (sheet_plan){.key = "by_time", SHEET_OF(rows), .row = time_row});
    free(rows.items);
    if (on->style.format == SHEET_TEXT)
        iterations_print_slow(on->to.out, &on->of->repeated);
}

static void unrecorded_row(sheet *to, const void *item, const void *context) {
    (void)context;
    const profile_call *call = item;
    sheet_text(to, COLUMN("Not recorded", "call"), call->signature ? call->signature->name : NULL);
    sheet_number(to, COLUMN("Calls", "count"), SHEET_COUNT, (int64_t)call->unrecorded, SHEET_EXACT);
}

static int by_unrecorded(const void *left_item, const void *right_item) {
    const profile_call *left = left_item, *right = right_item;
    int order = COMPARE(right->unrecorded, left->unrecorded);
    return order ? order : strcmp(left->signature->name, right->signature->name);
}

static void print_calls(table_context *on) {
    ARRAY_OF(profile_call) held = {0}, lacking = {0};
    for (size_t i = 0; i < on->of->calls.count; i++) {
        const profile_call *call = &on->of->calls.items[i];
        if (call->sums.count || call->sums.bytes_received)
            *ARRAY_ADD(held) = *call;
        if (call->unrecorded)
            *ARRAY_ADD(lacking) = *call;
    }
    ARRAY_SORT(lacking, by_unrecorded);
    size_t limit = print_limit(on->style, USUAL_ROWS);
    print_table(on, (sheet_plan){.key = "calls", .is_keyed = true, SHEET_OF(held), limit, call_row});
    if (on->style.format != SHEET_CSV)
        print_table(on, (sheet_plan){
                            .key = "unrecorded", .is_keyed = true, SHEET_OF(lacking), limit, unrecorded_row});
    free(held.items);
    free(lacking.items);
}

static void print_paths(table_context *on) {
    if (on->style.format != SHEET_TEXT) {
        print_table(on, (sheet_plan){.key = "by_path", SHEET_OF(on->of->paths), .row = path_row});
    } else if (profile_has_paths(on->of)) {
        output_char(on->to.out, '\n');
        tree_print(on->to.out, on->of, print_limit(on->style, USUAL_BRANCHES));
    }
}

static void print_tables(table_context *on, unsigned chosen) {
    static const char *const keys[] = {"by_comm", "by_site", "by_region"};
    const profile *of = on->of;
    size_t rank_rows = print_limit(on->style, USUAL_RANKS), rows = print_limit(on->style, USUAL_ROWS);
    if (chosen & 1U << PROFILE_CALLS)
        print_calls(on);
    if (chosen & 1U << PROFILE_RANKS)
        print_table(on, (sheet_plan){.key = "by_rank", SHEET_OF(of->ranks), rank_rows, rank_row});
    if (chosen & 1U << PROFILE_THREADS)
        print_table(on, (sheet_plan){.key = "by_thread", SHEET_OF(of->threads), rank_rows, thread_row});
    for (on->axis = 0; on->axis < PROFILE_AXES; on->axis++)
        if (chosen & 1U << on->axis)
            print_table(on,
                        (sheet_plan){.key = keys[on->axis], SHEET_OF(of->groups[on->axis]), rows, group_row});
    if (chosen & 1U << PROFILE_PATHS)
        print_paths(on);
    if (chosen & 1U << PROFILE_FUNCTIONS)
        print_table(on, (sheet_plan){.key = "by_function", SHEET_OF(of->functions.all), rows, function_row});
    if (chosen & 1U << PROFILE_TIMES)
        print_times(on);
    if (chosen & 1U << PROFILE_SIZES)
        print_sizes(on);
}

static void total_row(sheet *to, const void *item, const void *context) {
    (void)item;
    const table_context *on = context;
    const profile *of = on->of;
    sheet_text(to, COLUMN(NULL, "name"), "total");
    time_cell(to, on, NULL, "run_ns", of->run_ns);
    time_cell(to, on, NULL, "thread_ns", of->thread_ns);
    time_cells(to, on, NULL, &of->all);
    time_cell(to, on, NULL, "setup_ns", of->setup_ns);
    time_cell(to, on, NULL, "polling_ns", of->polling.all_ns);
    spread_cells(to, on, &of->time);
    bytes_cells(to, on, &of->all, NULL);
    counter_cells(to, on, &of->counters);
    before_cell(to, on, &of->all);
}

static void print_role_heading(output *out, const profile *result, size_t number) {
    const profile *some = &result->by_role.items[number];
    output text = output_in_memory();
    if (is_hybrid(&result->cores.processes) && some->cores.processes.ranks) {
        output_text(&text, ", with ");
        process_sums_print(&text, &some->cores.processes);
    }
    role_print_heading(out, &result->roles, number, output_string(&text), &some->efficiency);
    output_free(&text);
}

/* In text, these stand for the efficiency and the calls of the whole run. */
static void print_roles(table_context *whole, bool with_calls) {
    const profile *result = whole->of;
    bool is_json = whole->style.format == SHEET_JSON;
    if (is_json)
        json_open(&whole->to, "roles", '[');
    for (size_t i = 0; i < result->by_role.count; i++) {
        table_context on = *whole;
        on.of = &result->by_role.items[i];
        if (is_json) {
            json_open(&on.to, NULL, '{');
            ranges_json(&on.to, "ranks", &result->roles.all.items[i].ranks);
            json_text(&on.to, "name", result->roles.all.items[i].name);
            sheet_print_member(&on.to, total_row, &on);
            efficiency_json(&on.to, &on.of->efficiency);
            process_sums_json(&on.to, &on.of->cores.processes);
        } else {
            print_role_heading(on.to.out, result, i);
        }
        if (with_calls)
            print_calls(&on);
        if (is_json)
            json_close(&on.to, '}');
        whole->to = on.to;
    }
    if (is_json)
        json_close(&whole->to, ']');
}

void profile_print(output *out, const profile *result, print_style style) {
    unsigned chosen = style.tables;
    const unsigned usual = 1U << PROFILE_CALLS | (style.format == SHEET_CSV ? 0 : 1U << PROFILE_SIZES);
    table_context on = {result, style, {.out = out}, .shows_counters = chosen != 0};
    if (style.format == SHEET_JSON) {
        json_open(&on.to, NULL, '{');
        json_unsigned(&on.to, "ranks", result->size);
        json_unsigned(&on.to, "ranks_read", result->ranks.count);
        sheet_print_member(&on.to, total_row, &on);
    }
    findings_print(&on.to, style.format, &result->findings);
    unsigned tables = !chosen || style.format == SHEET_JSON ? chosen | usual : chosen;
    if (style.format == SHEET_JSON) {
        efficiency_json(&on.to, &result->efficiency);
        process_sums_json(&on.to, &result->cores.processes);
        print_roles(&on, true);
        iterations_json(&on.to, &result->repeated, chosen & 1U << PROFILE_TIMES);
    } else if (style.format == SHEET_TEXT && result->by_role.count) {
        print_roles(&on, tables & 1U << PROFILE_CALLS);
        tables &= ~(1U << PROFILE_CALLS);
    } else if (style.format == SHEET_TEXT) {
        efficiency_print(out, &result->efficiency);
    }
    print_tables(&on, tables);
    if (style.format == SHEET_TEXT && result->counters.count) {
        output_char(out, '\n');
        print_counters(&on.to, SHEET_TEXT, &result->counters);
    }
    caveats_print(&on.to, style.format, &result->caveats);
    if (style.format == SHEET_JSON)
        output_text(out, "}\n");
}
