/* A study as JSON or CSV. The page has the same JSON. */
#include "analysis/compare/study.h"

static void exact(sheet *to, const char *key, int64_t value) {
    sheet_number(to, COLUMN(NULL, key), SHEET_PLAIN, value, SHEET_EXACT);
}

static void factor_json(json *to, const char *key, double factor) {
    json_value(to, key);
    output_printf(to->out, factor > 0 ? "%.6f" : "null", factor);
}

static void costs_json(json *to, const char *key, const costs *sums) {
    json_open(to, key, '{');
    json_signed(to, "computing_ns", sums->computing_ns);
    json_signed(to, "mpi_ns", sums->mpi_ns);
    json_signed(to, "count", sums->count);
    json_signed(to, "bytes", costs_bytes(sums));
    json_close(to, '}');
}

static void runs_json(json *to, const study *all) {
    json_open(to, "runs", '[');
    for (const study_run *run = all->runs.items; run < ARRAY_END(all->runs); run++) {
        const run_costs *own = run->costs;
        json_open(to, NULL, '{');
        json_text(to, "name", own->name);
        json_unsigned(to, "ranks", own->whole.size);
        json_value(to, "run_ns");
        output_printf(to->out, own->whole.timed ? "%lld" : "null", (long long)own->run_ns);
        json_signed(to, "setup_ns", own->setup_ns);
        json_signed(to, "computing_ns", own->sums.computing_ns);
        json_signed(to, "mpi_ns", own->sums.mpi_ns);
        json_signed(to, "count", run->count);
        json_signed(to, "bytes", own->sums.bytes_moved);
        factor_json(to, "speedup", run->factors.speedup);
        json_open(to, "efficiency", '{');
        factor_json(to, "global", run->factors.global);
        factor_json(to, "computation_scalability", run->factors.computation);
        factor_json(to, "parallel", run->factors.parallel);
        factor_json(to, "load_balance", run->factors.load_balance);
        factor_json(to, "communication", run->factors.communication);
        json_close(to, '}');
        json_close(to, '}');
    }
    json_close(to, ']');
}

/* ---- Changes ---- */

static void delta_cells(sheet *to, const delta *by) {
    exact(to, "delta_ns", delta_ns(by));
    exact(to, "delta_computing_ns", by->computing_ns);
    exact(to, "delta_mpi_ns", by->mpi_ns);
    exact(to, "delta_count", by->count);
    exact(to, "delta_bytes", by->bytes);
}

static void frames_cell(sheet *to, const change *one) {
    output frames = output_in_memory();
    if (one->tree)
        call_tree_json(&(json){.out = &frames}, NULL, one->tree, one->node);
    sheet_value(to, "frames", output_string(&frames));
    output_free(&frames);
}

static void by_run_json(json *to, const study *all, const change *one) {
    json_open(to, "by_run", '[');
    for (size_t i = 0; i < all->runs.count; i++) {
        const path_costs *path = study_path_in(all, one, i);
        costs_json(to, NULL, path ? &path->sums : &(costs){0});
    }
    json_close(to, ']');
}

static void change_row(sheet *to, const void *item, const void *context) {
    const change *one = item;
    const study *all = context;
    sheet_text(to, COLUMN(NULL, "call"), one->signature ? one->signature->name : NULL);
    frames_cell(to, one);
    sheet_text(to, COLUMN(NULL, "function"), one->function ? one->function->name : NULL);
    delta_cells(to, &one->by);
    json *members = sheet_json(to);
    if (!members)
        return;
    json_bool(members, "cut", call_tree_is_cut(one->tree, one->node));
    json_bool(members, "poll", one->is_poll);
    costs_json(members, "first", &one->base->sums);
    costs_json(members, "last", &one->other->sums);
    if (all->is_scaling)
        by_run_json(members, all, one);
}

static void group_row(sheet *to, const void *item, const void *context) {
    const change_group *group = item;
    const change *one = group->first;
    sheet_text(to, COLUMN(NULL, "name"),
               *(const unsigned *)context == BY_CALL ? one->signature->name : one->function->name);
    delta_cells(to, &group->by);
}

static size_t at_most(size_t count, size_t most_listed) {
    return most_listed && count > most_listed ? most_listed : count;
}

static void groups_json(json *to, const char *key, const study *all, unsigned by, size_t most_listed) {
    change_groups groups = comparison_groups(&all->last, by);
    while (groups.count && !delta_is_any(&groups.items[groups.count - 1].by))
        groups.count--;
    groups.count = at_most(groups.count, most_listed);
    sheet_print(&(sheet_plan){SHEET_JSON, to, key, SHEET_OF(groups), .row = group_row, .context = &by});
    free(groups.items);
}

static void sampled_row(sheet *to, const void *item, const void *context) {
    (void)context;
    const sampled_change *one = item;
    sheet_text(to, COLUMN(NULL, "name"), one->other.name);
    exact(to, "delta_ns", one->delta_ns);
    exact(to, "first_ns", one->base.time_ns);
    exact(to, "last_ns", one->other.time_ns);
}

/* Frees the list. */
static void print_changes(json *to, sheet_format format, const char *key, const study *all, change_list list,
                          size_t most_listed) {
    list.count = at_most(list.count, most_listed);
    sheet_print(&(sheet_plan){format, to, key, SHEET_OF(list), .row = change_row, .context = all});
    free(list.items);
}

static change_list changed_paths(const study *all) {
    change_list found = {0};
    for (size_t i = 0; i < all->last.changes.count; i++)
        if (delta_is_any(&all->last.changes.items[i].by))
            *ARRAY_ADD(found) = all->last.changes.items[i];
    return found;
}

static void regressions_json(json *to, const regressions *all) {
    json_open(to, "regressions", '[');
    for (size_t i = 0; i < all->count; i++) {
        const regression *one = &all->items[i];
        json_open(to, NULL, '{');
        json_text(to, "run", one->run);
        json_text(to, "measure", one->measure);
        json_signed(to, "first", one->base);
        json_signed(to, "value", one->value);
        json_text(to, "text", one->text);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void print_json(json *to, const study *all, size_t most_listed) {
    json_open(to, NULL, '{');
    findings_print(to, SHEET_JSON, &all->findings);
    if (all->is_judged)
        regressions_json(to, &all->regressed);
    json_text(to, "scaling", !all->is_scaling ? NULL : all->is_weak ? "weak" : "strong");
    runs_json(to, all);
    json_open(to, "total", '{');
    json_signed(to, "delta_ns", all->last.delta_ns);
    json_signed(to, "delta_computing_ns", all->last.all.computing_ns);
    json_signed(to, "delta_mpi_ns", all->last.all.mpi_ns);
    json_signed(to, "delta_count", all->last.all.count);
    json_signed(to, "delta_bytes", all->last.all.bytes);
    change_list changed = changed_paths(all);
    json_unsigned(to, "changed_paths", changed.count);
    json_close(to, '}');
    print_changes(to, SHEET_JSON, "changes", all, changed, most_listed);
    if (all->is_scaling)
        print_changes(to, SHEET_JSON, "growing_calls", all, study_growing_calls(all), most_listed);
    groups_json(to, "by_caller", all, BY_FUNCTION, most_listed);
    groups_json(to, "by_call", all, BY_CALL, most_listed);
    sampled_changes sampled = all->last.sampled;
    sampled.count = at_most(sampled.count, most_listed);
    if (all->last.base->whole.functions.ranks && all->last.other->whole.functions.ranks)
        sheet_print(&(sheet_plan){SHEET_JSON, to, "by_function", SHEET_OF(sampled), .row = sampled_row});
    caveats_print(to, SHEET_JSON, &all->caveats);
    json_close(to, '}');
    output_char(to->out, '\n');
}

void study_print_data(output *out, const study *all, sheet_format format, size_t most_listed) {
    json to = {.out = out};
    if (format == SHEET_JSON) {
        print_json(&to, all, most_listed);
        return;
    }
    print_changes(&to, format, NULL, all, changed_paths(all), most_listed);
    caveats_print(&to, format, &all->caveats);
}
