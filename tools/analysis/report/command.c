#include "lib/command.h"
#include "analysis/report/compose.h"
#include "lib/message.h"
#include "pass/destination.h"
#include "pass/single_calls.h"
#include "pass/survey.h"

#define DEFAULT_PATH "dumpi-report.html"

static bool write_page(destination *dest, run_input *in, bool with_source) {
    output out;
    if (!destination_create(dest, "", &out, &dest->error))
        return false;
    bool composed = compose_report(&out, in, with_source);
    return destination_close(&out, &dest->error) && composed;
}

static int print_path(const char *path, int status) {
    output out = output_standard();
    escape_plain(&out, path);
    output_char(&out, '\n');
    return output_finish(&out, status);
}

static int report_main(const command *self, int argc, char **argv) {
    run_input in = {0};
    destination dest = {.path = DEFAULT_PATH};
    const char *with_source = NULL;
    const command_option options[] = {
        {"output", 'o', "FILE", "write FILE, in place of " DEFAULT_PATH, &dest.path},
        {"force", 'f', NULL, "replace an earlier file of that name", &dest.force},
        {"source", 0, NULL, "copy the source lines round each finding into the page", &with_source},
        SELECTION_RANK_OPTION(in.choice),
        SELECTION_CALL_OPTION(in.choice),
        SELECTION_TIME_OPTIONS(in.choice),
        RUN_INPUT_JOBS_OPTION(in),
        {0}};
    const char *source = command_parse_trace(self, options, argc, argv);
    if (!*dest.path)
        command_misused(self, "-o needs the name of a file");
    run_input_parse(&in, self);
    if (!run_input_open(&in, source))
        return STATUS_FAILURE;
    survey_files(&in, true);
    if ((selection_by_time(&in.choice) && !single_calls_demand(&in, selection_time_option(&in.choice))) ||
        !destination_begin(&dest, (destination_shape){.patterns = DESTINATION_ONE_FILE},
                           sources_of_run(in.run))) {
        run_input_close(&in);
        return STATUS_FAILURE;
    }
    bool written = write_page(&dest, &in, with_source != NULL);
    int status = run_input_close(&in);
    if (destination_end(&dest, written ? STATUS_SUCCESS : STATUS_FAILURE) != STATUS_SUCCESS)
        return STATUS_FAILURE;
    return print_path(dest.path, status);
}

const command report_command = {
    .name = "report",
    .summary = "write findings, profile, matrix and timeline as one web page",
    .operands = "TRACE",
    .description =
        "Writes one HTML file that needs no network: the findings, the profile, the call tree, who talks to\n"
        "whom, message sizes, placement, the iterations, and a timeline with messages, waits and arguments.\n"
        "It stays under 10 MB. The timeline of a big run shows its longest calls and sums the rest; select "
        "a\n"
        "part of the run to see them all. A profile has its course over time in place of the timeline.\n",
    .examples = "  dumpi report traces -o report.html\n"
                "  dumpi report --ranks 0-15 --from 12 --to 12.5 traces -o detail.html\n",
    .main = report_main,
};
