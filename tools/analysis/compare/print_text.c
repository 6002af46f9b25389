/* A study for people. */
#include "analysis/compare/study.h"

#include "analysis/compare/path_text.h"
#include "lib/width.h"
#include <stdio.h>

enum { MOST_FUNCTIONS = 8, MOST_PATHS = 12, MOST_CELLS = 5, LEAST_ROOM = 14, WIDE = 90 };

/* ---- Runs ---- */

static void factor_cell(sheet *to, const char *title, double factor) {
    const double whole = 1e9;
    sheet_share(to, title, rounded(factor * whole), factor > 0 ? (int64_t)whole : 0);
}

static void run_row(sheet *to, const void *item, const void *context) {
    static const run_costs blank;
    const study_run *run = item;
    const run_costs *own = run->costs ? run->costs : &blank;
    bool is_scaling = ((const study *)context)->is_scaling;
    sheet_text(to, COLUMN("Run", NULL), own->name);
    sheet_number(to, COLUMN("Ranks", NULL), SHEET_COUNT, own->whole.size, SHEET_EXACT);
    sheet_number(to, COLUMN("Run time", NULL), SHEET_NS, own->run_ns, sheet_exact_if(own->whole.timed));
    sheet_number(to, COLUMN("Calls", NULL), SHEET_COUNT, run->count, SHEET_EXACT);
    sheet_number(to, COLUMN("Bytes", NULL), SHEET_BYTES, own->sums.bytes_moved, SHEET_EXACT);
    if (is_scaling) {
        char speedup[32] = "";
        if (run->factors.speedup > 0)
            (void)snprintf(speedup, sizeof speedup, "%7.2f", run->factors.speedup);
        sheet_text(to, COLUMN("Speedup", NULL), speedup);
        factor_cell(to, "Global", run->factors.global);
        factor_cell(to, "Computation", run->factors.computation);
    }
    factor_cell(to, "Parallel", run->factors.parallel);
    factor_cell(to, "Load balance", run->factors.load_balance);
    factor_cell(to, "Communication", run->factors.communication);
}

/* ---- Tables that end in a name ---- */

/* Numbers have signs, and a path is fitted as a chain, which a sheet cannot do. */
typedef struct line {
    units_text cells[MOST_CELLS];
    const change *path; /* or else: */
    const char *name;
} line;

typedef struct listing {
    ARRAY_OF(line) lines; /* the heading first */
    size_t hidden;
    bool is_full;
} listing;

/* NULL if the listing has no more room. */
static line *add_line(listing *all, size_t most_shown) {
    if (all->is_full || all->lines.count <= most_shown)
        return ARRAY_ADD(all->lines);
    all->hidden++;
    return NULL;
}

static void print_path(output *out, const listing *all, const change *path, size_t indent, size_t room) {
    if (all->is_full) {
        path_text_print_whole(out, path, indent, room);
        return;
    }
    const change *others[MOST_PATHS];
    size_t count = 0;
    for (size_t i = 1; i < all->lines.count && count < MOST_PATHS; i++)
        others[count++] = all->lines.items[i].path;
    path_text_print(out, path, others, count, room);
}

static void print_line(output *out, const listing *all, const line *one, const size_t *widths) {
    size_t used = 0, width = width_of_terminal();
    for (size_t i = 0; i < MOST_CELLS; i++) {
        if (!widths[i] || used + widths[i] + 2 + LEAST_ROOM > width)
            continue;
        output_printf(out, "%*s  ", (int)widths[i], one->cells[i].text);
        used += widths[i] + 2;
    }
    if (one->path) {
        print_path(out, all, one->path, used, width - used);
    } else {
        char *name = escape_copy(one->name);
        width_fit(out, name, width - used);
        free(name);
    }
    output_char(out, '\n');
}

/* Leaves out columns that are empty, and a listing that is. Frees it. */
static void print_listing(output *out, listing *all) {
    size_t widths[MOST_CELLS] = {0};
    for (size_t column = 0; column < MOST_CELLS; column++) {
        for (size_t i = all->lines.count; i-- > 0 && (i || widths[column]);)
            widths[column] = (size_t)greater((int64_t)widths[column],
                                             (int64_t)strlen(all->lines.items[i].cells[column].text));
    }
    for (size_t i = 0; i < all->lines.count && all->lines.count > 1; i++) {
        output_text(out, i ? "" : "\n");
        print_line(out, all, &all->lines.items[i], widths);
    }
    if (all->hidden && all->lines.count > 1)
        output_printf(out, "... and %s more; --all shows them\n", units_count(all->hidden).text);
    free(all->lines.items);
}

/* ---- Changes ---- */

static listing begin_changes(const study *all, const char *title, bool is_full) {
    listing found = {.is_full = is_full};
    line *heading = ARRAY_ADD(found.lines);
    *heading = (line){{{"Run time"}, {"Computing"}, {"In MPI"}, {"Calls"}, {"Bytes"}}, .name = title};
    if (all->is_scaling)
        heading->cells[0] = (units_text){"Lost"};
    if (width_of_terminal() < WIDE)
        heading->cells[1] = heading->cells[2] = (units_text){""};
    return found;
}

/* Times that are noise beside the run get no line of their own. */
static line *add_change(listing *to, const study *all, const delta *by, size_t most_shown) {
    int64_t least_ns = to->is_full ? 0 : all->last.other->run_ns / 1000;
    if (!delta_is_any(by))
        return NULL;
    bool is_slight = magnitude(by->computing_ns) < least_ns && magnitude(by->mpi_ns) < least_ns &&
                     (all->is_scaling || (!by->count && !by->bytes));
    line *one = add_line(to, is_slight ? 0 : most_shown);
    if (!one)
        return NULL;
    *one = (line){.cells = {phrase_signed(OF_TIME, delta_ns(by)), [3] = phrase_signed(OF_CALLS, by->count),
                            phrase_signed(OF_BYTES, by->bytes)}};
    if (width_of_terminal() >= WIDE) {
        one->cells[1] = phrase_signed(OF_TIME, by->computing_ns);
        one->cells[2] = phrase_signed(OF_TIME, by->mpi_ns);
    }
    return one;
}

static void print_functions(output *out, const study *all, bool is_full) {
    change_groups groups = comparison_groups(&all->last, BY_FUNCTION);
    listing found = begin_changes(all, "Function that calls MPI", is_full);
    for (size_t i = 0; i < groups.count && groups.count > 1; i++) {
        const char *name = groups.items[i].first->function->name;
        line *one = add_change(&found, all, &groups.items[i].by, MOST_FUNCTIONS);
        if (one)
            one->name = name ? name : "(unknown)";
    }
    print_listing(out, &found);
    free(groups.items);
}

static void print_paths(output *out, const study *all, bool is_full) {
    listing found = begin_changes(all, "Call path", is_full);
    for (size_t i = 0; i < all->last.changes.count; i++) {
        line *one = add_change(&found, all, &all->last.changes.items[i].by, MOST_PATHS);
        if (one)
            one->path = &all->last.changes.items[i];
    }
    print_listing(out, &found);
}

static void print_sampled(output *out, const study *all, bool is_full) {
    listing found = {.is_full = is_full};
    *ARRAY_ADD(found.lines) =
        (line){{{"On a rank"}, {"Sum in first"}, {"in last"}}, .name = "Sampled function"};
    for (size_t i = 0; i < all->last.sampled.count; i++) {
        const sampled_change *sampled = &all->last.sampled.items[i];
        line *one = add_line(&found, sampled->is_certain ? MOST_FUNCTIONS : 0);
        if (one)
            *one = (line){{phrase_signed(OF_TIME, sampled->delta_ns), units_duration(sampled->base.time_ns),
                           units_duration(sampled->other.time_ns)},
                          .name = sampled->other.name};
    }
    print_listing(out, &found);
}

static void print_growing_calls(output *out, const study *all, bool is_full) {
    change_list growing = study_growing_calls(all);
    listing found = {.is_full = is_full};
    line *heading = ARRAY_ADD(found.lines);
    heading->name = "Path whose calls grow faster than the ranks";
    (void)snprintf(heading->cells[0].text, sizeof heading->cells->text, "Calls on %u",
                   all->last.base->whole.size);
    (void)snprintf(heading->cells[1].text, sizeof heading->cells->text, "on %u", all->last.other->whole.size);
    for (const change *path = growing.items; growing.count && path < ARRAY_END(growing); path++) {
        line *one = add_line(&found, MOST_PATHS);
        if (one)
            *one = (line){{phrase_amount(OF_CALLS, path->base->sums.count),
                           phrase_amount(OF_CALLS, path->other->sums.count)},
                          .path = path};
    }
    print_listing(out, &found);
    free(growing.items);
}

static void print_verdict(output *out, const study *all) {
    for (size_t i = 0; i < all->regressed.count; i++) {
        escape_plain(out, all->regressed.items[i].text);
        output_char(out, '\n');
    }
    output_text(out, all->regressed.count ? "\n" : "no regression\n\n");
}

void study_print_text(output *out, const study *all, bool is_full) {
    json to = {.out = out};
    if (all->is_judged)
        print_verdict(out, all);
    findings_print(&to, SHEET_TEXT, &all->findings);
    output_char(out, '\n');
    sheet_print(&(sheet_plan){SHEET_TEXT, &to, SHEET_OF(all->runs), .row = run_row, .context = all});
    print_sampled(out, all, is_full);
    print_functions(out, all, is_full);
    print_paths(out, all, is_full);
    if (all->is_scaling)
        print_growing_calls(out, all, is_full);
    caveats_print(&to, SHEET_TEXT, &all->caveats);
}
