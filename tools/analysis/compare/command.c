#include "lib/command.h"
#include "analysis/compare/study.h"
#include "analysis/options.h"
#include "analysis/report/page.h"
#include "lib/progress.h"
#include "pass/destination.h"

/* Under --fail-on, STATUS_FAILURE says that there is a regression and nothing else, as that of diff does. */
enum { STATUS_NO_VERDICT = STATUS_USAGE };

typedef struct request {
    char **paths;
    size_t count;
    print_style style;
    const char *weak, *fail_on;
    tolerances limits;
    destination page;
} request;

/* ---- Reading ---- */

static bool has_paths(const run_input *in) {
    dumpi_trace *first;
    if (dumpi_run_open_rank(in->run, in->ranks[0], DUMPI_VIEW_TRUE, &first, NULL) != DUMPI_OK)
        return true;
    bool has_any = dumpi_trace_path(first, 1);
    dumpi_trace_close(first);
    return has_any;
}

/* Returns how many are open. */
static size_t open_runs(run_input *inputs, const request *asked) {
    size_t count = 0;
    for (; count < asked->count && analysis_open(&inputs[count], asked->paths[count], NULL); count++)
        progress_end();
    return count;
}

/* Closes the inputs, and returns the exit status. */
static int read_runs(run_costs *runs, run_input *inputs, const request *asked) {
    size_t with_paths = 0;
    for (size_t i = 0; i < asked->count; i++)
        with_paths += has_paths(&inputs[i]);
    int status = STATUS_SUCCESS;
    for (size_t i = 0; i < asked->count; i++) {
        progress_begin("reading", false);
        run_costs_read(&runs[i], &inputs[i], asked->paths[i], !with_paths || with_paths == asked->count);
        status = run_input_close(&inputs[i]) == STATUS_SUCCESS ? status : STATUS_FAILURE;
    }
    return status;
}

static bool can_be_judged(const run_costs *runs, const request *asked) {
    for (size_t i = 0; i < asked->count; i++) {
        const char *obstacle = regressions_obstacle(&asked->limits, &runs[i]);
        if (obstacle) {
            message_say("%s %s, so --fail-on gives no verdict", runs[i].name, obstacle);
            return false;
        }
    }
    return true;
}

/* ---- Results ---- */

/* The text has them first, but a log that keeps other formats should show them too. */
static void tell_regressions(const study *all) {
    for (size_t i = 0; i < all->regressed.count; i++)
        message_say("%s", all->regressed.items[i].text);
}

static int print_study(const study *all, print_style style, int status) {
    output out = output_standard();
    if (style.format == SHEET_TEXT) {
        study_print_text(&out, all, style.is_full);
    } else {
        study_print_data(&out, all, style.format, 0);
        tell_regressions(all);
    }
    return output_finish(&out, status);
}

static bool begin_page(request *asked, const run_input *inputs) {
    sources all = {0};
    for (size_t i = 0; i < asked->count; i++)
        sources_add_run(&all, inputs[i].run);
    return destination_begin(&asked->page, (destination_shape){.patterns = DESTINATION_ONE_FILE}, all);
}

/* `all` is NULL if there is nothing to write. Returns whether the page is in place. */
static bool end_page(destination *page, const study *all) {
    enum { MOST_ROWS = 200 };
    output out;
    if (all && destination_create(page, "", &out, &page->error)) {
        output data = output_in_memory();
        study_print_data(&data, all, SHEET_JSON, MOST_ROWS);
        data.at--; /* its newline */
        page_write_between(&out, compare_head, output_string(&data), compare_tail);
        output_free(&data);
        (void)destination_close(&out, &page->error);
    }
    if (destination_end(page, all ? STATUS_SUCCESS : STATUS_FAILURE) != STATUS_SUCCESS)
        return false;
    message_say("wrote %s", page->path);
    return true;
}

static int compare_runs(run_input *inputs, request *asked, bool *has_regressed) {
    run_costs *runs = memory_zeroed(asked->count, sizeof *runs);
    int status = read_runs(runs, inputs, asked);
    bool has_all = true;
    for (size_t i = 0; i < asked->count; i++)
        has_all &= run_costs_ranks(&runs[i]) > 0;
    if (has_all && asked->fail_on && !can_be_judged(runs, asked))
        status = STATUS_FAILURE;
    if (has_all) {
        study all = study_of(runs, asked->count, asked->weak,
                             asked->fail_on && status == STATUS_SUCCESS ? &asked->limits : NULL);
        *has_regressed = all.regressed.count;
        if (asked->page.path && !end_page(&asked->page, &all))
            status = STATUS_FAILURE;
        status = print_study(&all, asked->style, status);
        study_free(&all);
    } else if (asked->page.path) {
        (void)end_page(&asked->page, NULL);
    }
    for (size_t i = 0; i < asked->count; i++)
        run_costs_free(&runs[i]);
    free(runs);
    return has_all ? status : STATUS_FAILURE;
}

static int compare_all(request *asked) {
    run_input *inputs = memory_zeroed(asked->count, sizeof *inputs);
    size_t opened = open_runs(inputs, asked);
    bool has_regressed = false;
    int status = STATUS_FAILURE;
    if (opened == asked->count && (!asked->page.path || begin_page(asked, inputs)))
        status = compare_runs(inputs, asked, &has_regressed);
    else
        while (opened)
            run_input_close(&inputs[--opened]);
    free(inputs);
    if (status != STATUS_SUCCESS)
        return asked->fail_on ? STATUS_NO_VERDICT : status;
    return has_regressed ? STATUS_FAILURE : STATUS_SUCCESS;
}

static int compare_main(const command *self, int argc, char **argv) {
    request asked = {0};
    analysis_options given = {0};
    run_input shared = {0};
    const command_option options[] = {
        {"weak", 0, NULL, "the problem grows with the ranks", &asked.weak},
        {"fail-on", 0, "LIST", "exit with 1 if these rise, as in calls,bytes:1%,time:10%", &asked.fail_on},
        {"output", 'o', "FILE", "also write the comparison as a web page", &asked.page.path},
        {"force", 'f', NULL, "replace an earlier file of that name", &asked.page.force},
        {"format", 0, "FORMAT", "text (the default), json or csv", &given.format},
        {"all", 'a', NULL, "do not shorten long tables", &given.all},
        RUN_INPUT_JOBS_OPTION(shared),
        {0}};
    asked.paths = command_parse(self, options, argc, argv);
    asked.style = analysis_parse(&given, &shared, self, "");
    while (asked.paths[asked.count])
        asked.count++;
    if (asked.count < 2)
        command_misused(self, "name a run and at least one more to compare it with");
    if (asked.page.path && !*asked.page.path)
        command_misused(self, "-o needs the name of a file");
    if (asked.fail_on && !tolerances_parse(&asked.limits, asked.fail_on))
        command_misused(self,
                        "--fail-on takes calls, bytes and time, each once and perhaps with a limit as in "
                        "time:10%%, not '%s'",
                        asked.fail_on);

    if (asked.fail_on)
        memory_set_exit_status(STATUS_NO_VERDICT);
    return compare_all(&asked);
}

const command compare_command = {
    .name = "compare",
    .summary = "say what changed between runs, or how a program scales",
    .operands = "TRACE TRACE...",
    .description =
        "Explains the difference in run time between the first run and the last, by function and call\n"
        "path, with the computing before each. Traces and profiles can be mixed, and paths are matched by\n"
        "name, so the program may have been rebuilt. Runs on different numbers of ranks give a scaling\n"
        "table, and what grows fastest. With --fail-on, each later run is held against the first: the exit\n"
        "status is 1 for a regression, and 2 if there is no verdict. Calls and bytes leave out polls.\n",
    .examples = "  dumpi compare before after\n"
                "  dumpi compare --weak n4 n16 n64 -o scaling.html\n"
                "  dumpi compare --fail-on calls,bytes,time:10% baseline candidate\n",
    .main = compare_main,
};
