#include "lib/command.h"
#include "inspect/dump/listing.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/parallel.h"

static int dump_main(const command *self, int argc, char **argv) {
    selection choice = {0};
    const char *format_name = NULL, *calendar = NULL, *jobs_text = NULL;
    const command_option options[] = {
        {"format", 0, "FORMAT", "text (the default), jsonl or csv", &format_name},
        SELECTION_RANK_OPTION(choice),
        SELECTION_CALL_OPTION(choice),
        SELECTION_TIME_OPTIONS(choice),
        {"calendar", 0, NULL, "give each call's date and local time", &calendar},
        PARALLEL_OPTION(jobs_text),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    line_format format = (line_format)command_choice(self, "format", "text|jsonl|csv", format_name);
    parallel_parse_jobs(self, jobs_text);
    selection_parse(&choice, self);
    tour in;
    if (!tour_open(&in, path, &choice))
        return STATUS_FAILURE;
    tour_survey(&in, format == LINE_TEXT && !calendar);

    output out = output_standard();
    progress_begin("printing", true);
    listing_print(&out, &in, format, calendar != NULL);
    return output_finish(&out, tour_close(&in));
}

const command dump_command = {
    .name = "dump",
    .summary = "print one line per call",
    .operands = "TRACE",
    .description = "Prints the calls with their arguments, rank after rank, in the order in which they\n"
                   "returned. The text gives each one's start, from the run's first call, and its duration,\n"
                   "both in seconds.\n",
    .examples = "  dumpi dump --ranks 0 --calls 'MPI_*send' --from 1.5 --to 2 traces\n"
                "  dumpi dump --format jsonl traces | jq 'select(.error)'\n",
    .main = dump_main,
};
