#include "lib/command.h"
#include "analysis/matrix/traffic.h"
#include "analysis/options.h"
#include "lib/message.h"

static int matrix_main(const command *self, int argc, char **argv) {
    analysis_options given = {0};
    run_input in = {0};
    const char *kinds = NULL;
    const command_option options[] = {
        {"traffic", 0, "LIST", "point-to-point (the default), collective, one-sided or all", &kinds},
        ANALYSIS_OPTIONS(given, in),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    unsigned chosen = command_choices(self, "traffic", "point-to-point|collective|one-sided|all", kinds);
    if (chosen >> TRAFFIC_KINDS)
        chosen = (1U << TRAFFIC_KINDS) - 1;
    print_style style = analysis_parse(&given, &in, self, "");
    if (!analysis_open(&in, path, NULL))
        return STATUS_FAILURE;
    traffic result;
    traffic_compute(&result, &in, chosen ? chosen : 1U << TRAFFIC_POINT_TO_POINT);
    int status = run_input_close(&in);

    output out = output_standard();
    if (result.locations.count)
        traffic_print(&out, &result, style);
    traffic_free(&result);
    return output_finish(&out, status);
}

const command matrix_command = {
    .name = "matrix",
    .summary = "say who talks to whom",
    .operands = "TRACE",
    .description =
        "Gives the messages and bytes between world ranks, and how much stays within a NUMA node or\n"
        "a host. The selection is of the ranks and calls that start the messages.\n",
    .examples = "  dumpi matrix traces\n"
                "  dumpi matrix --traffic all --format csv traces >edges.csv\n",
    .main = matrix_main,
};
