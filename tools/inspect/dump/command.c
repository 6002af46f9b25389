#include "lib/command.h"
#include "inspect/dump/listing.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/single_calls.h"
#include "pass/survey.h"

static int dump_main(const command *self, int argc, char **argv) {
    run_input in = {0};
    const char *format_name = NULL, *calendar = NULL, *paths = NULL;
    const command_option options[] = {
        {"format", 0, "FORMAT", "text (the default), jsonl or csv", &format_name},
        SELECTION_RANK_OPTION(in.choice),
        SELECTION_CALL_OPTION(in.choice),
        SELECTION_TIME_OPTIONS(in.choice),
        {"calendar", 0, NULL, "give each call's date and local time", &calendar},
        {"paths", 0, NULL, "give each call's whole path, not only its site", &paths},
        RUN_INPUT_JOBS_OPTION(in),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    line_format format = (line_format)command_choice(self, "format", "text|jsonl|csv", format_name);
    run_input_parse(&in, self);
    if (!run_input_open(&in, path))
        return STATUS_FAILURE;
    survey_files(&in, format == LINE_TEXT && !calendar);
    if (!single_calls_demand_and_tell(&in))
        return run_input_close(&in);

    output out = output_standard();
    progress_begin("printing", true);
    listing_print(&out, &in, (line_style){format, calendar != NULL, paths != NULL});
    return output_finish(&out, run_input_close(&in));
}

const command dump_command = {
    .name = "dump",
    .summary = "print one line per call",
    .operands = "TRACE",
    .description = "Prints the calls with their arguments, rank after rank, in the order in which they\n"
                   "returned. The text gives each one's start, from the run's first call, and its duration,\n"
                   "both in seconds, and ends with the place in the program that made the call.\n"
                   "Polls that the tracer has folded share a line, which gives their number.\n",
    .examples = "  dumpi dump --ranks 0 --calls 'MPI_*send' --from 1.5 --to 2 traces\n"
                "  dumpi dump --paths --calls MPI_Abort traces\n"
                "  dumpi dump --format jsonl traces | jq 'select(.error)'\n",
    .main = dump_main,
};
