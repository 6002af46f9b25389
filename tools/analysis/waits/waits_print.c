#include "analysis/waits/waits.h"

#include "lib/units.h"
#include <stdlib.h>

enum { USUAL_CAUSES = 10, USUAL_STEPS = 5, USUAL_RANKS = 64, FEW_RANKS = 16 };

static const char *const kind_keys[] = {"late_sender", "late_receiver", "late_arrival", "late_unlock"};

typedef struct table_context {
    const waits *of;
    bool has_sites;
} table_context;

static void time_cell(sheet *to, const char *title, const char *key, int64_t ns, bool is_known) {
    sheet_number(to, COLUMN(is_known ? title : NULL, key), SHEET_NS, ns, sheet_exact_if(is_known));
}

static void cause_row(sheet *to, const void *item, const void *context) {
    const waits_cause *cause = item;
    const table_context *on = context;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, cause->rank, SHEET_EXACT);
    sheet_text(to, COLUMN("Late with", "call"), cause->signature ? cause->signature->name : NULL);
    time_cell(to, "Cost", "wait_ns", cause->wait_ns, true);
    sheet_share(to, "of all", cause->wait_ns, on->of->wait_ns);
    sheet_number(to, COLUMN("Indirect", "indirect_ns"), SHEET_NS, cause->indirect_ns,
                 cause->indirect_ns ? SHEET_EXACT : SHEET_BLANK);
    sheet_text(to, COLUMN("Kind", NULL), waits_kind_text(cause->kind));
    sheet_text(to, COLUMN(NULL, "kind"), kind_keys[cause->kind]);
    sheet_number(to, COLUMN("Waits", "count"), SHEET_COUNT, (int64_t)cause->count, SHEET_EXACT);
    sheet_number(to, COLUMN(NULL, "ranks_delayed"), SHEET_COUNT, (int64_t)ranges_size(&cause->delayed_ranks),
                 SHEET_EXACT);
    output delayed_ranks = output_in_memory();
    ranges_print(&delayed_ranks, &cause->delayed_ranks);
    sheet_text(to, COLUMN("By ranks", NULL), output_string(&delayed_ranks));
    output_free(&delayed_ranks);
    sheet_text(to, COLUMN(on->has_sites ? "Delayed in" : NULL, NULL), cause->code.holder.name);
    sheet_text(to, COLUMN(on->has_sites ? "Costliest site" : NULL, "site"), cause->site);
    time_cell(to, NULL, "site_ns", cause->site_ns, cause->site != NULL);
    time_cell(to, NULL, "doubtful_ns", cause->doubtful_ns, true);
    if (sheet_json(to))
        stretch_name_json(sheet_json(to), &cause->code, cause->sampled);
}

static void rank_row(sheet *to, const void *item, const void *context) {
    const waits_rank *rank = item;
    const waits *of = ((const table_context *)context)->of;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, rank->rank, SHEET_EXACT);
    time_cell(to, "Computing", "compute_ns", rank->compute_ns, of->timed);
    time_cell(to, "CPU time", NULL, rank->compute_cpu_ns, of->has_cpu);
    time_cell(to, "In MPI", "mpi_ns", rank->mpi_ns, of->timed);
    time_cell(to, "Polling", NULL, rank->polling.all_ns, of->polling.all_ns > of->run_ns / 1000);
    if (of->has_pauses)
        time_cell(to, "Not recorded", NULL, rank->paused_ns, true);
    time_cell(to, "Waited", "waited_ns", rank->waited_ns, of->timed);
    time_cell(to, "Cost others", "caused_ns", rank->caused_ns, of->timed);
    time_cell(to, "On critical path", "path_ns", rank->path_ns, of->has_path);
    time_cell(to, NULL, "polling_ns", rank->polling.all_ns, of->timed);
    time_cell(to, NULL, "doubtful_ns", rank->polling.doubtful_ns, of->timed);
    time_cell(to, NULL, "compute_cpu_ns", rank->compute_cpu_ns, of->has_cpu);
    time_cell(to, NULL, "paused_ns", rank->paused_ns, of->timed);
    sheet_number(to, COLUMN(of->by_role.count ? "Role" : NULL, "role"), SHEET_PLAIN, rank->role, SHEET_EXACT);
}

static void thread_row(sheet *to, const void *item, const void *context) {
    const waits_thread *thread = item;
    const waits *of = ((const table_context *)context)->of;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, thread->rank, SHEET_EXACT);
    sheet_number(to, COLUMN("Thread", "thread"), SHEET_PLAIN, thread->thread, SHEET_EXACT);
    time_cell(to, "In MPI", "mpi_ns", thread->mpi_ns, of->timed);
    time_cell(to, of->polling.all_ns ? "Polling" : NULL, "polling_ns", thread->polling_ns, of->timed);
    time_cell(to, "Waited", "waited_ns", thread->waited_ns, of->timed);
    sheet_text(to, COLUMN("Role", "role"), thread->is_listener ? "listener" : "worker");
}

static void step_row(sheet *to, const void *item, const void *context) {
    (void)context;
    const waits_step *step = item;
    sheet_number(to, COLUMN("Rank", "rank"), SHEET_PLAIN, step->rank, SHEET_EXACT);
    sheet_text(to, COLUMN("Up to and in", "call"), step->signature ? step->signature->name : NULL);
    time_cell(to, "Computing", "compute_ns", step->compute_ns, true);
    time_cell(to, "In MPI", "mpi_ns", step->mpi_ns, true);
}

static void print_table(json *to, const waits *of, print_style style, waits_table which) {
    table_context on = {of, false};
    for (size_t i = 0; i < of->causes.count; i++)
        on.has_sites |= of->causes.items[i].site != NULL;
    const sheet_plan plans[] = {
        {style.format, to, "causes", SHEET_OF(of->causes), print_limit(style, USUAL_CAUSES), cause_row, &on},
        {style.format, to, "by_rank", SHEET_OF(of->ranks), print_limit(style, USUAL_RANKS), rank_row, &on},
        {style.format, to, "steps", SHEET_OF(of->path), print_limit(style, USUAL_STEPS), step_row, &on},
        {style.format, to, "by_thread", SHEET_OF(of->threads), print_limit(style, USUAL_RANKS), thread_row,
         &on}};
    sheet_print(&plans[which]);
}

static void print_text(json *to, const waits *of, print_style style, unsigned chosen) {
    output *out = to->out;
    if (!of->by_role.count)
        efficiency_print(out, &of->efficiency);
    for (size_t i = 0; i < of->by_role.count; i++)
        role_print_heading(out, &of->roles, i, NULL, &of->by_role.items[i]);
    if (chosen & 1U << WAITS_CAUSES && of->causes.count) {
        output_printf(out, "\nWaiting: %s for late senders, %s for late receivers, %s at collectives",
                      units_duration(of->kind_ns[WAITS_LATE_SENDER]).text,
                      units_duration(of->kind_ns[WAITS_LATE_RECEIVER]).text,
                      units_duration(of->kind_ns[WAITS_LATE_ARRIVAL]).text);
        if (of->kind_ns[WAITS_LATE_UNLOCK])
            output_printf(out, ", %s for locks", units_duration(of->kind_ns[WAITS_LATE_UNLOCK]).text);
        output_char(out, '\n');
        print_table(to, of, style, WAITS_CAUSES);
    }
    if (chosen & 1U << WAITS_PATH && of->path.count) {
        output_printf(out, "\nCritical path: %s of computing and %s in MPI\n",
                      units_duration(of->path_compute_ns).text, units_duration(of->path_mpi_ns).text);
        print_table(to, of, style, WAITS_PATH);
    }
    if (chosen & 1U << WAITS_RANKS && of->timed) {
        output_char(out, '\n');
        print_table(to, of, style, WAITS_RANKS);
    }
    if (chosen & 1U << WAITS_THREADS && of->timed) {
        output_char(out, '\n');
        print_table(to, of, style, WAITS_THREADS);
    }
}

static void total_row(sheet *to, const void *item, const void *context) {
    (void)item;
    const waits *of = context;
    sheet_text(to, COLUMN(NULL, "name"), "total");
    time_cell(to, NULL, "run_ns", of->run_ns, of->timed);
    time_cell(to, NULL, "wait_ns", of->wait_ns, of->timed);
    time_cell(to, NULL, "late_sender_ns", of->kind_ns[WAITS_LATE_SENDER], of->timed);
    time_cell(to, NULL, "late_receiver_ns", of->kind_ns[WAITS_LATE_RECEIVER], of->timed);
    time_cell(to, NULL, "late_arrival_ns", of->kind_ns[WAITS_LATE_ARRIVAL], of->timed);
    time_cell(to, NULL, "late_unlock_ns", of->kind_ns[WAITS_LATE_UNLOCK], of->timed);
    time_cell(to, NULL, "polling_ns", of->polling.all_ns, of->timed);
    time_cell(to, NULL, "doubtful_ns", of->polling.doubtful_ns, of->timed);
}

static void print_json(json *to, const waits *of, print_style style, unsigned chosen) {
    json_text(to, "verdict", of->verdict);
    sheet_print_member(to, total_row, of);
    print_table(to, of, style, WAITS_CAUSES);
    print_table(to, of, style, WAITS_RANKS);
    if (chosen & 1U << WAITS_THREADS)
        print_table(to, of, style, WAITS_THREADS);
    efficiency_json(to, &of->efficiency);
    process_sums_json(to, &of->cores.processes);
    json_open(to, "roles", '[');
    for (size_t i = 0; i < of->by_role.count; i++) {
        json_open(to, NULL, '{');
        ranges_json(to, "ranks", &of->roles.all.items[i].ranks);
        json_text(to, "name", of->roles.all.items[i].name);
        efficiency_json(to, &of->by_role.items[i]);
        json_close(to, '}');
    }
    json_close(to, ']');
    if (!of->has_path) {
        json_null(to, "critical_path");
        return;
    }
    json_open(to, "critical_path", '{');
    json_signed(to, "compute_ns", of->path_compute_ns);
    json_signed(to, "mpi_ns", of->path_mpi_ns);
    print_table(to, of, style, WAITS_PATH);
    json_close(to, '}');
}

void waits_print(output *out, const waits *result, print_style style) {
    unsigned chosen = style.tables;
    json to = {.out = out};
    bool shows_ranks = result->ranks.count <= FEW_RANKS || style.is_full;
    if (style.format == SHEET_JSON) {
        json_open(&to, NULL, '{');
        json_unsigned(&to, "ranks", result->size);
    }
    findings_print(&to, style.format, &result->findings);
    if (style.format == SHEET_JSON)
        print_json(&to, result, style, chosen);
    else if (style.format == SHEET_CSV)
        print_table(&to, result, style, chosen ? (waits_table)__builtin_ctz(chosen) : WAITS_CAUSES);
    else
        print_text(&to, result, style,
                   chosen ? chosen
                          : 1U << WAITS_CAUSES | 1U << WAITS_PATH | (unsigned)shows_ranks << WAITS_RANKS);
    caveats_print(&to, style.format, &result->caveats);
    if (style.format == SHEET_JSON)
        output_text(out, "}\n");
}
