#include "lib/command.h"
#include "analysis/options.h"
#include "analysis/waits/waits.h"
#include "lib/message.h"

static int waits_main(const command *self, int argc, char **argv) {
    analysis_options given = {0};
    run_input in = {0};
    const command_option options[] = {{"by", 0, "LIST", "these tables: cause, path, rank, thread", &given.by},
                                      ANALYSIS_OPTIONS(given, in),
                                      {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    print_style style = analysis_parse(&given, &in, self, WAITS_TABLE_NAMES);
    if (!analysis_open(&in, path, ""))
        return STATUS_FAILURE;
    waits result;
    waits_compute(&result, &in);
    int status = run_input_close(&in);

    output out = output_standard();
    if (result.ranks.count)
        waits_print(&out, &result, style);
    waits_free(&result);
    return output_finish(&out, status);
}

const command waits_command = {
    .name = "waits",
    .summary = "say who makes whom wait",
    .operands = "TRACE",
    .description =
        "Charges the time lost to late senders, late receivers and late arrivals at collectives to\n"
        "the rank and call that caused it. Also gives the critical path, the load balance and the\n"
        "communication efficiency. The selection is of the ranks and calls that wait.\n",
    .examples = "  dumpi waits traces\n"
                "  dumpi waits --format json traces | jq '.causes[0]'\n",
    .main = waits_main,
};
