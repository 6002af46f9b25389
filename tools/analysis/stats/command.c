#include "lib/command.h"
#include "analysis/inquiry.h"
#include "lib/message.h"
#include "pass/parallel.h"

static int stats_main(const command *self, int argc, char **argv) {
    inquiry ask = {0};
    const char *by = NULL, *jobs = NULL;
    const command_option options[] = {
        {"by", 0, "LIST", "these tables: call, size, rank, thread, comm, site, region", &by},
        INQUIRY_OPTIONS(ask),
        PARALLEL_OPTION(jobs),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    inquiry_parse(&ask, self);
    unsigned tables = inquiry_tables(&ask, self, PROFILE_TABLE_NAMES, by);
    parallel_parse_jobs(self, jobs);
    profile_request request = {.by_thread = tables >> PROFILE_THREADS & 1};
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++)
        request.by[axis] = tables >> axis & 1;
    if (!inquiry_open(&ask, path))
        return STATUS_FAILURE;
    profile result;
    profile_compute(&result, &ask.from, &request);
    int status = inquiry_close(&ask);

    output out = output_standard();
    if (result.ranks.count)
        profile_print(&out, &result, ask.style, tables);
    profile_free(&result);
    return output_finish(&out, status);
}

const command stats_command = {
    .name = "stats",
    .summary = "say where the time goes",
    .operands = "TRACE",
    .description =
        "Gives the time in MPI against the whole run; calls, time and bytes by function, with the\n"
        "spread over the ranks; message sizes; and PAPI counters inside and outside MPI.\n",
    .examples = "  dumpi stats traces\n"
                "  dumpi stats --by rank,site --from 10 traces\n"
                "  dumpi stats --format json traces | jq .calls.MPI_Send.bytes_sent\n",
    .main = stats_main,
};
