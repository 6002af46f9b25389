#include "classic/stats/tables.h"

#include "lib/message.h"
#include "lib/table.h"
#include "pass/sources.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { WIDE_CELL = 22, CELL = 20 };

typedef struct table_files {
    const layout *plan;
    const char *root;
    bool is_verbose, has_failed;
    sources inputs;
    table begun; /* the tables that have a file */
} table_files;

static void read_rank(void *context, loop_piece *piece) {
    rows_read(((const table_files *)context)->plan, piece);
}

static void print_row(output *out, const layout *plan, uint32_t rank, const row *line) {
    columns_print_cell(out, WIDE_CELL, rank, false);
    columns_print_cell(out, plan->bins.items[line->bin].kind == BIN_TIMES ? WIDE_CELL : CELL, line->intervals,
                       false);
    columns_print_cell(out, CELL, line->first_ns, true);
    columns_print_cell(out, CELL, line->last_ns, true);
    columns_print_cell(out, CELL, line->active_ns, true);
    columns_print_cells(out, &plan->sums, line->cells);
    output_char(out, '\n');
}

/* -1 after a message. A link is written through. */
static int open_table(const table_files *all, const char *path, bool has_begun) {
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, sources_file_mode(&all->inputs));
    char *real = fd >= 0 && !has_begun ? realpath(path, NULL) : NULL;
    bool is_input = real && sources_lie_at(&all->inputs, real);
    bool is_ready = fd >= 0 && !is_input &&
                    (!real || (sources_restrict(&all->inputs, real, false) &&
                               (ftruncate(fd, 0) == 0 || errno == EINVAL)));
    if (!is_ready)
        message_say("%s: %s", path,
                    is_input ? "belongs to the input; choose another name for the output" : strerror(errno));
    if (!is_ready && fd >= 0)
        close(fd);
    free(real);
    return is_ready ? fd : -1;
}

/* There may be more tables than a process can have open files. */
static int append_row(table_files *all, const rank_rows *rows, const row *line) {
    char *path = memory_printf("%s-bin%zu-%" PRId64 ".tbl", all->root, line->bin, line->number);
    bool *has_begun = table_at(&all->begun, TABLE_KEY((int64_t)line->bin, line->number));
    int fd = open_table(all, path, *has_begun), status = fd < 0 ? STATUS_FAILURE : STATUS_SUCCESS;
    if (fd >= 0) {
        output out = output_to(fd, path);
        if (!*has_begun) {
            bin_print_heading(&out, &all->plan->bins.items[line->bin], rows->landmarks);
            columns_print_heading(&out, &all->plan->sums);
        }
        print_row(&out, all->plan, rows->rank, line);
        status = output_finish(&out, status);
    }
    if (!*has_begun && status == STATUS_SUCCESS && all->is_verbose)
        message_say("writing %s", path);
    *has_begun = true;
    free(path);
    return status;
}

static void write_rank(void *context, loop_piece *piece) {
    table_files *all = context;
    const rank_rows *rows = piece->result;
    for (size_t i = 0; i < rows->list.count && !all->has_failed; i++)
        all->has_failed = append_row(all, rows, &rows->list.items[i]) != STATUS_SUCCESS;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void name_counters(words *counters, const run_input *in) {
    for (size_t i = 0; i < in->rank_count; i++) {
        dumpi_trace *trace;
        if (dumpi_run_open_rank(in->run, in->ranks[i], DUMPI_VIEW_LOCAL, &trace, NULL) != DUMPI_OK)
            continue;
        const dumpi_trace_info *about = dumpi_trace_describe(trace);
        for (size_t own = 0; own < about->counter_count && counters->count < DUMPI_MAX_COUNTERS; own++)
            words_add_unique(counters, about->counter_names[own]);
        dumpi_trace_close(trace);
    }
    ARRAY_SORT(*counters, by_text);
    if (!counters->count)
        message_say("the trace has no counters for --perfctr");
}

void tables_write(layout *plan, run_input *in, const char *root, bool is_verbose) {
    plan->sums.rank_count = in->about->size;
    if (columns_have(&plan->sums, "p"))
        name_counters(&plan->sums.counters, in);
    static const loop tabling = {sizeof(rank_rows), read_rank, write_rank, .release = rows_free};
    table_files all = {plan, root, is_verbose, .inputs = sources_of_run(in->run), .begun = TABLE_OF(bool)};
    loop_run((loop_plan){&tabling, in, in->rank_count, .context = &all});
    if (all.has_failed)
        in->status = STATUS_FAILURE;
    else if (!all.begun.count)
        message_say("no call falls in any bin, so there is no table");
    table_free(&all.begun);
    sources_free(&all.inputs);
}
