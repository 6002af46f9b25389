#include "lib/command.h"
#include "analysis/options.h"
#include "analysis/stats/profile.h"
#include "lib/message.h"

static int stats_main(const command *self, int argc, char **argv) {
    analysis_options given = {0};
    run_input in = {0};
    const command_option options[] = {
        {"by", 0, "LIST", "tables: call, size, rank, thread, comm, site, path, region, function, time",
         &given.by},
        ANALYSIS_OPTIONS(given, in),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    print_style style = analysis_parse(&given, &in, self, PROFILE_TABLE_NAMES);
    const char *needs_calls = style.tables & 1U << PROFILE_BY_COMM     ? "--by comm"
                              : style.tables & 1U << PROFILE_BY_REGION ? "--by region"
                                                                       : NULL;
    if (!analysis_open_with_origin(&in, path, needs_calls))
        return STATUS_FAILURE;
    profile result;
    profile_compute(&result, &in,
                    style.tables | PROFILE_WITH_EFFICIENCY | PROFILE_WITH_CODE | PROFILE_WITH_ITERATIONS);
    int status = run_input_close(&in);

    output out = output_standard();
    if (result.ranks.count)
        profile_print(&out, &result, style);
    profile_free(&result);
    return output_finish(&out, status);
}

const command stats_command = {
    .name = "stats",
    .summary = "say where the time goes",
    .operands = "TRACE",
    .description =
        "Gives the time in MPI against the whole run; calls, time and bytes by function, with the\n"
        "spread over the ranks; load balance and efficiency; message sizes; and PAPI counters inside\n"
        "and outside MPI. --by path gives the call tree, from main to each MPI function, and\n"
        "--by function ranks the computing of a run that was recorded with --sample. --by time\n"
        "gives slices of the run, and the slow iterations of its main loop. A profile\n"
        "serves for all but --by comm, --by region, --from and --to.\n",
    .examples = "  dumpi stats traces\n"
                "  dumpi stats --by path --calls MPI_Allreduce traces\n"
                "  dumpi stats --by time traces\n"
                "  dumpi stats --by rank,site --from 10 traces\n"
                "  dumpi stats --format json traces | jq .calls.MPI_Send.bytes_sent\n",
    .main = stats_main,
};
