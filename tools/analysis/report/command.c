#include "lib/command.h"
#include "analysis/report/compose.h"
#include "lib/message.h"
#include "pass/destination.h"
#include "pass/parallel.h"

#define DEFAULT_PATH "dumpi-report.html"

static bool write_page(const destination *dest, tour *in) {
    output out;
    if (!destination_create(dest, "", &out))
        return false;
    bool composed = compose_report(&out, in);
    return destination_close(&out) && composed;
}

static int print_path(const char *path, int status) {
    output out = output_standard();
    escape_plain(&out, path);
    output_char(&out, '\n');
    return output_finish(&out, status);
}

static int report_main(const command *self, int argc, char **argv) {
    selection choice = {0};
    const char *path = DEFAULT_PATH, *force = NULL, *jobs = NULL;
    const command_option options[] = {{"output", 'o', "FILE", "write FILE, in place of " DEFAULT_PATH, &path},
                                      {"force", 'f', NULL, "replace an earlier file of that name", &force},
                                      SELECTION_RANK_OPTION(choice),
                                      SELECTION_CALL_OPTION(choice),
                                      SELECTION_TIME_OPTIONS(choice),
                                      PARALLEL_OPTION(jobs),
                                      {0}};
    const char *source = command_parse_trace(self, options, argc, argv);
    if (!*path)
        command_misused(self, "-o needs the name of a file");
    selection_parse(&choice, self);
    parallel_parse_jobs(self, jobs);
    tour in;
    if (!tour_open(&in, source, &choice))
        return STATUS_FAILURE;
    tour_survey(&in, true);
    destination dest;
    if (!destination_begin_from(&dest, path, (destination_shape){.patterns = DESTINATION_ONE_FILE},
                                force != NULL, in.run)) {
        tour_close(&in);
        return STATUS_FAILURE;
    }
    bool written = write_page(&dest, &in);
    int status = tour_close(&in);
    if (destination_end(&dest, written ? STATUS_SUCCESS : STATUS_FAILURE) != STATUS_SUCCESS)
        return STATUS_FAILURE;
    return print_path(path, status);
}

const command report_command = {
    .name = "report",
    .summary = "write findings, profile, matrix and timeline as one web page",
    .operands = "TRACE",
    .description =
        "Writes one HTML file that needs no network: the findings, the profile, who talks to whom, message\n"
        "sizes, placement, and a timeline with messages and arguments. It stays under 10 MB. The timeline\n"
        "of a big run shows its longest calls and sums the rest; select a part of the run to see them all.\n",
    .examples = "  dumpi report traces -o report.html\n"
                "  dumpi report --ranks 0-15 --from 12 --to 12.5 traces -o detail.html\n",
    .main = report_main,
};
